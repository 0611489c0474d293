// The viewer: one or two panes, a timeline, and the reasons beside them. It holds what is shown.
import { Camera } from "#viewer/camera.js";
import { Charts } from "#viewer/charts.js";
import { button, clamp, download, fill, h, toggle } from "#viewer/dom.js";
import { legend } from "#viewer/legend.js";
import { Pane } from "#viewer/pane.js";
import { Timeline } from "#viewer/timeline.js";
import { why } from "#viewer/why.js";

const KEYS = "Keys: space plays, ←\u00a0→ step, [\u00a0] jump between marks, T hides the truth.";

export class Viewer extends EventTarget {
  time = 0;
  playing = false;
  truth = true;
  messages = true;
  camera = new Camera();
  episodes = [];
  panes = [];
  #pending = false;
  #outdated = false;
  #shown = "";
  #lastTick = 0;

  constructor() {
    super();
    this.timeline = new Timeline(this);
    this.charts = new Charts(this);
    this.parts = {
      story: h("p", { class: "story" }),
      options: h("div", { class: "options" }),
      panes: h("div", { class: "panes" }),
      legend: h("div", { class: "legend key" }),
      why: h("div", { class: "why" }),
    };
    const { story, options, panes } = this.parts;
    const main = h(
      "div",
      { class: "main" },
      h("div", { class: "bar" }, story, options),
      panes,
      this.parts.legend,
      this.timeline.element,
    );
    const aside = h(
      "aside",
      { class: "reasons" },
      this.parts.why,
      this.charts.element,
      h("p", { class: "hint keys" }, KEYS),
    );
    this.element = h("div", { class: "viewer" }, h("div", { class: "layout" }, main, aside));
    document.addEventListener("keydown", (event) => this.#press(event));
  }

  /** The step that is under way, or has just ended. */
  get step() {
    return Math.ceil(this.time);
  }

  get lastStep() {
    return Math.max(...this.episodes.map((it) => it.steps));
  }

  /** One episode, or two futures of one. The moment and the chosen beliefs carry over. */
  show(episodes, titles = []) {
    const [episode] = episodes;
    const known = (name) => episode.thinkers.some((it) => it.name === name);
    const kept = this.episodes.length > 1 ? [this.active] : this.panes;
    let holders = kept.map((pane) => pane.holder?.name).filter(known);
    if (!holders.length) holders = [episode.holders[0]?.name];
    if (String(episode.size) !== String(this.episodes[0]?.size)) this.camera.reset();
    this.episodes = episodes;
    this.time = Math.min(this.time, this.lastStep);
    if (episodes.length === 1 && this.panes.length === holders.length && !this.panes[0].title) {
      // The panes stay, so that nothing that is being dragged on them is dropped.
      for (const [number, pane] of this.panes.entries())
        Object.assign(pane, { episode }).show(holders[number]);
      this.#showOptions();
      return;
    }
    const futures = episodes.map((it, number) => [
      it,
      this.active?.holder?.name ?? holders[0],
      titles[number],
    ]);
    this.#setPanes(episodes.length > 1 ? futures : holders.map((name) => [episode, name]));
  }

  activate(pane) {
    if (pane === this.active) return;
    this.active = pane;
    this.redraw(true);
  }

  seek(step) {
    this.time = clamp(step, 0, this.lastStep);
    this.playing = false;
    this.redraw();
  }

  setPlaying(playing) {
    this.time = playing && this.step === this.lastStep ? 0 : this.step;
    this.playing = playing;
    this.#lastTick = performance.now();
    this.redraw();
  }

  zoomBy(factor) {
    this.camera.zoomBy(factor);
    this.redraw();
  }

  /** At the next frame. With `all`, what doesn't depend on the step is made anew too. */
  redraw(all = false) {
    this.#outdated ||= all;
    if (this.#pending) return;
    this.#pending = true;
    requestAnimationFrame(() => this.#draw());
  }

  #setPanes(wanted) {
    this.panes = wanted.map((it) => new Pane(this, ...it));
    this.active = this.panes.at(-1);
    fill(
      this.parts.panes,
      this.panes.map((pane) => pane.element),
    );
    this.#showOptions();
  }

  #showOptions() {
    const set = (name) => (value) => {
      this[name] = value;
      this.redraw(true);
    };
    const [episode] = this.episodes;
    fill(
      this.parts.options,
      toggle("Truth", this.truth, set("truth")),
      episode.links.length > 0 &&
        !episode.isLine &&
        toggle("Messages", this.messages, set("messages")),
      this.episodes.length === 1 &&
        episode.holders.length > 1 &&
        toggle("Side by side", this.panes.length > 1, (on) => this.#split(on)),
      this.#zoomButtons(),
      button("Save picture", () => this.#savePicture()),
    );
    this.redraw(true);
  }

  #zoomButtons() {
    const zoom = (text, factor, label, key) =>
      button(text, () => this.zoomBy(factor), { "aria-label": label, title: `${label} (${key})` });
    const buttons = [
      zoom("+", 1.5, "Zoom in", "+"),
      zoom("−", 1 / 1.5, "Zoom out", "−"),
      zoom("□", 0, "Show it all", "0"),
    ];
    return h("div", { class: "zoom" }, buttons);
  }

  #split(on) {
    const { episode, holder } = this.panes[0];
    const others = episode.holders.filter((it) => it !== holder);
    const other = others.find((it) => it.kind === "target") ?? others[0];
    this.#setPanes([holder, other].slice(0, 1 + on).map((it) => [episode, it?.name]));
    this.parts.options.querySelector("label:last-of-type input").focus();
  }

  #draw() {
    this.#pending = false;
    if (!this.panes.length) return;
    if (this.playing) {
      const now = performance.now();
      this.time = Math.min(
        this.time + (Math.min(now - this.#lastTick, 200) / 1000) * this.speed,
        this.lastStep,
      );
      this.#lastTick = now;
      this.playing = this.time < this.lastStep;
      this.redraw();
    }
    if (this.#outdated) this.#rebuild();
    const moment = `${this.step} ${this.playing}`;
    if (this.#outdated || moment !== this.#shown) {
      this.timeline.update();
      this.charts.update();
      fill(this.parts.why, why(this.active, Math.min(this.step, this.active.episode.steps)));
    }
    [this.#outdated, this.#shown] = [false, moment];
    for (const pane of this.panes) pane.draw();
    this.dispatchEvent(new Event("draw"));
  }

  #rebuild() {
    const stories = this.episodes.map(
      (it, number) =>
        `${this.episodes.length > 1 ? `${this.panes[number].title}: ` : ""}${it.story}.`,
    );
    this.parts.story.textContent = this.truth ? stories.join(" ") : "Only one side is shown.";
    for (const pane of this.panes)
      pane.element.classList.toggle("active", this.panes.length > 1 && pane === this.active);
    this.timeline.rebuild();
    this.charts.rebuild();
    fill(this.parts.legend, legend(this));
  }

  #press(event) {
    const typing = event.target.matches(
      "select, textarea, input:not([type=checkbox], .timeline input)",
    );
    const pressing =
      event.key === " " && event.target.matches("button, input[type=checkbox], summary");
    const taken = event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey;
    if (typing || pressing || taken || !this.panes.length) return;
    const stride = event.shiftKey ? 10 : 1;
    const act = {
      " ": () => this.setPlaying(!this.playing),
      ArrowLeft: () => this.seek(this.step - stride),
      ArrowRight: () => this.seek(this.step + stride),
      Home: () => this.seek(0),
      End: () => this.seek(this.lastStep),
      "[": () => this.seek(this.timeline.nextMark(-1)),
      "]": () => this.seek(this.timeline.nextMark(1)),
      "+": () => this.zoomBy(1.5),
      "=": () => this.zoomBy(1.5),
      "-": () => this.zoomBy(1 / 1.5),
      0: () => this.zoomBy(0),
      t: () => this.parts.options.querySelector("input").click(),
    }[event.key];
    if (!act) return;
    event.preventDefault();
    act();
  }

  async #savePicture() {
    const canvases = this.panes.map((pane) => pane.canvas);
    const whole = new OffscreenCanvas(canvases.length * canvases[0].width, canvases[0].height);
    for (const [number, canvas] of canvases.entries())
      whole.getContext("2d").drawImage(canvas, number * canvas.width, 0);
    download(`${this.episodes[0].name}-step-${this.step}.png`, await whole.convertToBlob());
  }
}
