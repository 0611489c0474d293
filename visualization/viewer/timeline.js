// Playing, stepping and scrubbing, above lanes that mark what happened when.
import { button, fill, h, select, svg } from "#viewer/dom.js";
import { happeningsIn } from "#viewer/happenings.js";
import { icon } from "#viewer/marks.js";

const SPEEDS = [2, 5, 10, 20, 50, 200];
const MOST_MARKS = 300;
const GLYPHS = {
  play: "M4 2L14 8L4 14Z",
  pause: "M3 2h4v12h-4ZM9 2h4v12h-4Z",
  back: "M3 3h2v10h-2ZM13 3L6 8L13 13Z",
  on: "M11 3h2v10h-2ZM3 3L10 8L3 13Z",
};
const glyph = (name) =>
  svg(
    "svg",
    { viewBox: "0 0 16 16", class: "glyph", "aria-hidden": "true" },
    svg("path", { d: GLYPHS[name] }),
  );

export class Timeline {
  happenings = [];

  constructor(viewer) {
    this.viewer = viewer;
    const control = (name, label, key, act) =>
      button(glyph(name), act, { "aria-label": label, title: `${label} (${key})` });
    this.play = control("play", "Play", "space", () => viewer.setPlaying(!viewer.playing));
    this.play.classList.add("primary");
    this.slider = h("input", {
      type: "range",
      min: 0,
      "aria-label": "Step",
      oninput: () => viewer.seek(this.slider.valueAsNumber),
    });
    this.counter = h("output", { class: "counter" });
    this.now = h("span", { class: "now" });
    this.lanes = h("div", { class: "lanes" });
    this.speed = h("span");
    const transport = h(
      "div",
      { class: "transport" },
      control("back", "Step back", "←", () => viewer.seek(viewer.step - 1)),
      this.play,
      control("on", "Step on", "→", () => viewer.seek(viewer.step + 1)),
      this.counter,
      this.speed,
      this.now,
    );
    this.element = h(
      "div",
      { class: "timeline" },
      transport,
      h("div", { class: "lane" }, h("span", {}, "step"), this.slider),
      this.lanes,
    );
  }

  /** After a change of episode or of what may be shown. */
  rebuild() {
    const { viewer } = this;
    const last = Math.max(viewer.lastStep, 1);
    this.slider.max = viewer.lastStep;
    this.happenings = happeningsIn(viewer.active);
    viewer.speed ??= SPEEDS.find((it) => last / it <= 20) ?? SPEEDS.at(-1);
    const setSpeed = (speed) => Object.assign(viewer, { speed });
    fill(
      this.speed,
      select(
        SPEEDS.map((it) => [it, `${it} steps/s`]),
        viewer.speed,
        setSpeed,
        { "aria-label": "Speed" },
      ),
    );
    const earlierAt = (marks, number) =>
      marks
        .slice(0, number)
        .filter((it) => it.step === marks[number].step && it.mark !== marks[number].mark).length;
    const markFor = ({ mark, step, until, text }, number, marks) => [
      until > step &&
        h("i", {
          class: "span",
          style: `left: ${(100 * step) / last}%; width: ${(100 * (until - step)) / last}%`,
        }),
      button(icon(mark), () => viewer.seek(step), {
        class: "mark",
        style: `left: calc(${(100 * step) / last}% - ${12 * Math.min(earlierAt(marks, number), 3)}px)`,
        title: `Step ${step}: ${text}`,
        "aria-label": `Step ${step}: ${text}`,
        tabindex: -1,
      }),
    ];
    const lanes = [...Map.groupBy(this.happenings, (it) => it.lane)];
    fill(
      this.lanes,
      lanes.map(([name, marks]) =>
        h(
          "div",
          { class: "lane", "data-lane": name },
          h("span", {}, name),
          h("div", { class: "marks" }, marks.slice(0, MOST_MARKS).map(markFor)),
        ),
      ),
    );
  }

  update() {
    const { step, lastStep, playing } = this.viewer;
    this.slider.value = step;
    const { gauge } = this.viewer.active.episode;
    this.counter.textContent = `${gauge.clock(step)} of ${gauge.seconds ? gauge.clock(lastStep) : lastStep}`;
    this.counter.title = gauge.date(step);
    this.lanes.style.setProperty("--now", `${(100 * step) / Math.max(lastStep, 1)}%`);
    const label = playing ? "Pause" : "Play";
    if (this.play.ariaLabel !== label) {
      Object.assign(this.play, { ariaLabel: label, title: `${label} (space)` });
      fill(this.play, glyph(label.toLowerCase()));
    }
    const current = this.happenings.filter(
      (it) => it.step === step || (it.lane === "contacts" && it.step < step && step <= it.until),
    );
    this.now.textContent = current.map((it) => it.text).join(". ");
    this.now.title = this.now.textContent;
  }

  /** The step of the next mark in a direction, 1 or -1. */
  nextMark(direction) {
    const { step } = this.viewer;
    const steps = this.happenings.map((it) => it.step).filter((it) => (it - step) * direction > 0);
    return steps.length ? (direction > 0 ? Math.min(...steps) : Math.max(...steps)) : step;
  }
}
