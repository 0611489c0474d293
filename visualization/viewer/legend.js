// The key to the map. It lists only what these episodes have.
import { chip, h, palette } from "#viewer/dom.js";
import { icon, MARKS, markOf } from "#viewer/marks.js";

const MOST_AGENTS = 12;

export function legend({ panes, active, messages }) {
  const { episode } = active;
  const entry = (symbol, text) => h("span", {}, symbol, text);
  const swatch = (name, colour) =>
    h("span", { class: `swatch ${name}`, style: `--colour: ${colour}` });
  const colour = active.holder?.colour ?? palette.muted;
  const agents = episode.agents.filter(
    (it) =>
      (it.track.length || (it.kind === "node" && !episode.isLine)) &&
      panes.some((pane) => pane.sees(it.name)),
  );
  const sent = messages && !episode.isLine ? panes.flatMap((it) => it.episode.messages) : [];
  const kinds = new Set([
    episode.ports.length && !episode.isLine && "port",
    episode.contacts.length && "contact",
    ...panes.flatMap((pane) => pane.eventsBy(pane.episode.steps).map((it) => it.kind)),
    ...sent.map((it) => (it.lost ? "lost" : it.kind)),
  ]);
  return [
    agents
      .sort((one, other) => (other.kind === "target") - (one.kind === "target"))
      .slice(0, MOST_AGENTS)
      .map((agent) => entry(icon(markOf(agent)), agent.name)),
    active.beliefs.length > 0 && entry(swatch("ramp", colour), "belief, up to its peak"),
    !episode.isLine &&
      agents.some((it) => it.range) &&
      entry(swatch("ring", colour), "sensor's range"),
    !episode.isLine &&
      episode.choices.some((it) => it.scores.length) &&
      entry(swatch("ring weighed", palette.ink), "move weighed"),
    episode.terrain.includes(0) && entry(chip(palette.land), "land"),
    (episode.storms.length > 0 || episode.terrain.some((it) => it > 1)) &&
      entry(chip(`${palette.hazard}55`), "hazard"),
    episode.barred.length > 0 &&
      entry(swatch("ring weighed", palette.escape), "closed to searchers"),
    Object.entries(MARKS).map(([kind, mark]) => kinds.has(kind) && entry(icon(mark), mark.label)),
  ];
}
