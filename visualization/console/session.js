// The console's state: the last good scenario, its figures and its episode, and the work under way.
import { Job } from "#console/jobs.js";
import { Episode } from "#viewer/episode.js";

const NOTICING_TIME = 700;
const READING_TIME = 6000;

/** It tells of changes by the events `scenario`, `figures`, `episodes` and `status`. */
export class Session extends EventTarget {
  seed = 0;
  runs = null;
  history = [];
  episodes = [];
  stale = true;
  error = "";
  #failedAt = 0;
  #job = null;
  #turn = Promise.resolve();

  open(name) {
    this.#inTurn(async () => {
      const state = await this.#checked({ do: "open", scenario: name });
      if (state) Object.assign(this, { name, history: [], figures: null, baseline: { state } });
      if (state) this.showEpisodes();
      this.#adopt(state);
    });
  }

  edit(edits) {
    this.#change(() => ({ edits }), edits.length > 0);
  }

  undo() {
    this.#change(
      () => this.history.length > 0 && { data: JSON.stringify(this.history.pop().data) },
    );
  }

  backToBaseline() {
    this.#change(() => ({ data: JSON.stringify(this.baseline.state.data) }), true);
  }

  /** A new seed or number of runs, which the baseline has to share. One that is refused is put back. */
  set(options) {
    this.#inTurn(async () => {
      const state = await this.#checked({ do: "edit", ...options });
      if (state) Object.assign(this, options);
      if (state && this.baseline.figures?.method !== "exact") this.baseline.figures = null;
      this.#adopt(state);
    });
  }

  pin() {
    this.baseline = { figures: this.figures, state: this.state };
    this.#tell("figures");
  }

  get isAtBaseline() {
    return JSON.stringify(this.baseline?.state.data) === JSON.stringify(this.state?.data);
  }

  get isUnfinished() {
    return Boolean(this.state) && !(this.settled && this.baseline.figures);
  }

  /** Once the edits that are under way have been made. */
  whenSettled(act) {
    this.#inTurn(act);
  }

  fork(step, report) {
    this.#inTurn(async () => {
      const take = async ({ fork }) => {
        this.injected = { ...report, step: String(step + 1) };
        this.showEpisodes(this.episodes[0], await Episode.unpack(fork));
      };
      await this.#run({ do: "fork", step, report }, take);
      if (this.isUnfinished) this.#workOut({ keepsEpisode: true });
    });
  }

  showEpisodes(...episodes) {
    this.episodes = episodes;
    this.#tell("episodes");
  }

  cancel() {
    this.#job?.cancel().catch(() => {}); // it may have ended meanwhile
    this.#job = this.progress = null;
    this.#tell("status");
  }

  /** Requests are taken in order, each on the state that the one before it left. */
  #inTurn(act) {
    // A message outlasts whatever was asked for before it could be noticed, but not for good.
    const failedAt = this.#failedAt;
    if (performance.now() - failedAt > NOTICING_TIME) this.error = "";
    else setTimeout(() => failedAt === this.#failedAt && this.#fail(""), READING_TIME);
    this.#turn = this.#turn.then(act).catch((error) => this.#fail(error.message));
  }

  #change(request, canBeUndone = false) {
    this.#inTurn(async () => {
      const asked = request();
      const state = asked && (await this.#checked({ do: "edit", ...asked }));
      if (state && canBeUndone) this.history.push(this.state);
      if (asked) this.#adopt(state);
    });
  }

  #fail(message) {
    [this.error, this.#failedAt] = [message, message ? performance.now() : 0];
    this.#tell("status");
  }

  async #checked(request) {
    let state = null;
    const ended = await this.#run(request, (result) => {
      state = result;
    });
    if (!state && ended === "cancelled")
      this.#fail("That change was cancelled before it was made.");
    return state;
  }

  /** With no state, the request was refused or cancelled, and the last good one stands. */
  #adopt(state) {
    if (state) Object.assign(this, { state, stale: true, settled: false });
    if (!this.state) return;
    this.#tell("scenario");
    this.#tell("figures");
    if (this.isUnfinished)
      this.#workOut({ keepsEpisode: !state && !this.stale && this.episodes.length > 0 });
  }

  async #workOut({ keepsEpisode = false } = {}) {
    const ended = await this.#run({ do: "work out" }, async ({ figures, episode }) => {
      if (episode && !keepsEpisode) this.showEpisodes(await Episode.unpack(episode));
      if (!figures) return;
      Object.assign(this, { figures, stale: false, settled: !figures.rough });
      if (this.isAtBaseline && !figures.rough) this.baseline.figures = figures;
      this.#tell("figures");
    });
    if (ended !== "done" || this.baseline.figures) return;
    const { baseline } = this;
    await this.#run(
      { do: "baseline", data: JSON.stringify(baseline.state.data) },
      ({ figures }) => {
        baseline.figures = figures;
        this.#tell("figures");
      },
    );
  }

  /** Resolves to `done`, `cancelled` or `failed`. It takes the place of any work under way. */
  async #run(request, onresult) {
    this.cancel();
    const job = new Job();
    const report = (news) => {
      this.progress = news;
      this.#tell("status");
    };
    this.#job = job;
    report({ task: "checking", done: 0, total: 0 });
    const { name: scenario, seed, runs } = this;
    const data = JSON.stringify(this.state?.data ?? null);
    let ended = "failed";
    try {
      ended = (await job.run({ scenario, seed, runs, data, ...request }, onresult, report))
        ? "done"
        : "cancelled";
    } catch (error) {
      if (!job.cancelled) this.#fail(error.message);
    }
    if (this.#job === job) this.#job = this.progress = null;
    this.#tell("status");
    return ended;
  }

  #tell(kind) {
    this.dispatchEvent(new Event(kind));
  }
}
