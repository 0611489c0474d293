// Odds on the destinations, and the chance of detection so far, against the step.
import { chip, fill, h, palette, percent, svg } from "#viewer/dom.js";

const MOST_CHARTS = 8;
const FUTURES = [{}, { "stroke-dasharray": "5 3" }];

export class Charts {
  element = h("div", { class: "charts" });
  #updates = [];

  constructor(viewer) {
    this.viewer = viewer;
  }

  rebuild() {
    const { active, episodes, truth } = this.viewer;
    const { episode } = active;
    this.#updates = [];
    const withOdds = episode.beliefs.filter(
      (it) => it.ports.length > 0 && episode.destinations.length > 1 && active.sees(it.holder),
    );
    const several = new Set(withOdds.map((it) => it.subject)).size > 1;
    const chosenFirst =
      withOdds.length > MOST_CHARTS
        ? new Set([...withOdds.filter((it) => active.beliefs.includes(it)), ...withOdds])
        : withOdds;
    fill(
      this.element,
      truth &&
        episode.chances.length > 1 && [
          h("h2", {}, "Chance of detection so far"),
          this.#chance(episodes),
        ],
      withOdds.length > 0 && [
        h("h2", {}, "Odds on the destinations"),
        h(
          "p",
          { class: "key" },
          episode.destinations.map((port) => h("span", {}, chip(episode.portColour(port)), port)),
        ),
        [...chosenFirst]
          .slice(0, MOST_CHARTS)
          .map((belief) => this.#odds(episode, belief, several)),
      ],
    );
  }

  update() {
    const { step, lastStep } = this.viewer;
    this.element.style.setProperty("--now", `${(100 * step) / Math.max(lastStep, 1)}%`);
    for (const update of this.#updates) update(step);
  }

  /** The future is veiled, and a click goes to that step. */
  #chart(name, title, shapes, read) {
    const { viewer } = this;
    const value = h("output");
    this.#updates.push((step) => fill(value, read(step)));
    const box = `0 0 ${Math.max(viewer.lastStep, 1)} 1`;
    const onclick = (event) =>
      viewer.seek(Math.round((event.offsetX / event.currentTarget.clientWidth) * viewer.lastStep));
    const plot = h(
      "div",
      { class: "plot", onclick },
      svg("svg", { viewBox: box, preserveAspectRatio: "none" }, shapes),
    );
    return h(
      "figure",
      { class: "chart", "data-chart": name },
      h("figcaption", {}, h("span", {}, title), value),
      plot,
    );
  }

  #chance(episodes) {
    const lines = episodes.map(({ chances }, number) =>
      svg("polyline", {
        points: chances.map((it, step) => `${step},${1 - it}`).join(" "),
        stroke: palette.ink,
        ...FUTURES[number],
      }),
    );
    const at = ({ chances }, step) => percent(chances[Math.min(step, chances.length - 1)], 1);
    const evades = episodes[0].agents.some((it) => it.evades);
    const title =
      episodes.length > 1
        ? "as it was; dashed: report"
        : evades
          ? "by these tracks, had it not steered"
          : "by these tracks, from 0 to 100%";
    return this.#chart("chance", title, lines, (step) =>
      episodes.map((it) => at(it, step)).join("; "),
    );
  }

  #odds(episode, belief, namesSubject) {
    const below = (odds, port) => odds.slice(0, port).reduce((sum, it) => sum + it, 0);
    // Blank frames, as before an agent joins, would be drawn as a slope.
    const edge = (port) =>
      belief.odds.flatMap((odds, frame) =>
        odds.some(Boolean) ? `${episode.frames[frame]},${below(odds, port)}` : [],
      );
    const bands = belief.ports.map((name, port) =>
      svg("polygon", {
        points: [...edge(port), ...edge(port + 1).reverse()].join(" "),
        fill: episode.portColour(name),
      }),
    );
    const favourite = (step) => {
      const odds = belief.odds[episode.frameAt(step)];
      const best = Math.max(...odds);
      const tied = belief.ports.filter((_, port) => odds[port] > best - 5e-4);
      return best
        ? `${tied.length > 2 ? `${tied.length} ports` : tied.join(", ")} ${percent(best)}`
        : "no idea";
    };
    const title = namesSubject ? `${belief.holder}, about ${belief.subject}` : belief.holder;
    return this.#chart(belief.holder, title, bands, favourite);
  }
}
