// The console's state: the last good scenario, its figures and its episode, and the work under way.
import { Job } from "#console/jobs.js";
import { Episode } from "#viewer/episode.js";

/** It tells of changes by the events `scenario`, `figures`, `episodes` and `status`. */
export class Session extends EventTarget {
  seed = 0;
  runs = null;
  history = [];
  episodes = [];
  stale = true;
  error = "";
  #job = null;
  #turn = Promise.resolve();

  open(name) {
    this.#inTurn(async () => {
      const state = await this.#checked({ do: "open", scenario: name });
      if (state) Object.assign(this, { name, history: [], figures: null, baseline: null });
      this.#adopt(state);
    });
  }

  edit(edits) {
    this.#inTurn(async () => {
      const state = await this.#checked({ do: "edit", edits });
      if (state && edits.length) this.history.push(this.state);
      this.#adopt(state);
    });
  }

  /** Go back to an earlier state, which needs no checking. */
  restore(state) {
    this.#inTurn(async () =>
      this.#adopt(await this.#checked({ do: "edit", data: JSON.stringify(state.data) })),
    );
  }

  /** A new seed or number of runs. One that is refused is put back. */
  set(options) {
    this.#inTurn(async () => {
      const state = await this.#checked({ do: "edit", ...options });
      if (state) Object.assign(this, options);
      this.#adopt(state);
    });
  }

  pin() {
    this.baseline = { figures: this.figures, state: this.state };
    this.#tell("figures");
  }

  fork(step, report) {
    this.#inTurn(async () => {
      const take = async ({ fork }) => {
        this.injected = { ...report, step: String(step + 1) };
        this.showEpisodes(this.episodes[0], await Episode.unpack(fork));
      };
      this.error = "";
      await this.#run({ do: "fork", step, report }, take);
      if (this.stale) this.#workOut({ keepsEpisode: true });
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
    this.#turn = this.#turn.then(act);
  }

  async #checked(request) {
    let state = null;
    this.error = "";
    await this.#run(request, (result) => {
      state = result;
    });
    return state;
  }

  /** With no state, the request was refused or cancelled, and the last good one stands. */
  #adopt(state) {
    if (state) Object.assign(this, { state, stale: true });
    if (!this.state) return;
    this.#tell("scenario");
    this.#tell("figures");
    if (this.stale && (state || this.error)) this.#workOut();
  }

  #workOut({ keepsEpisode = false } = {}) {
    return this.#run({ do: "work out" }, async ({ figures, episode }) => {
      if (episode && !keepsEpisode) this.showEpisodes(await Episode.unpack(episode));
      if (!figures) return;
      Object.assign(this, { figures, stale: false });
      if (!this.baseline && !figures.rough) this.pin();
      this.#tell("figures");
    });
  }

  async #run(request, onresult) {
    if (this.progress?.wanted === "work out") this.stale = true;
    this.cancel();
    const job = new Job();
    const report = (news) => {
      this.progress = { ...news, wanted: request.do };
      this.#tell("status");
    };
    this.#job = job;
    report({ task: "checking", done: 0, total: 0 });
    const { name: scenario, seed, runs } = this;
    try {
      await job.run(
        { scenario, seed, runs, data: JSON.stringify(this.state?.data ?? null), ...request },
        onresult,
        report,
      );
    } catch (error) {
      if (!job.cancelled) this.error = error.message;
    }
    if (this.#job !== job) return;
    this.#job = this.progress = null;
    this.#tell("status");
  }

  #tell(kind) {
    this.dispatchEvent(new Event(kind));
  }
}
