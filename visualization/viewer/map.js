// An episode on its map, at one moment.
import { palette } from "#viewer/dom.js";
import { MARKS, markOf, stamp } from "#viewer/marks.js";
import { paintNetwork, placesOf } from "#viewer/network.js";
import { clipped, labeller, lay, line, tinted } from "#viewer/pen.js";
import { outlineOf, paintHazards, paintLand, trace } from "#viewer/terrain.js";

const CONTACTS_LINGER = 6;

/** Returns where on the canvas each agent was drawn. */
export function paintMap(scene) {
  const { context, view, episode } = scene;
  const places = placesOf(scene);
  clipped(context, view.frame, 0, () => {
    paintHazards(scene);
    paintBelief(scene);
    paintLand(scene);
    for (const area of episode.barred)
      trace(scene, outlineOf(area), { stroke: palette.escape, dash: [6, 4] });
    paintThoughts(scene);
    for (const agent of scene.agents) paintTrack(scene, agent);
  });
  if (scene.messages) paintNetwork(scene, places);
  const label = labeller(context, scene.size);
  const ports = episode.ports
    .map(({ name, cell }) => [name, view.toScreen(cell)])
    .filter(([, at]) => scene.holds(at));
  for (const [, at] of ports) stamp(context, MARKS.port, at);
  paintEvidence(scene);
  for (const [agent, at] of places) {
    const isChosen = agent === scene.holder;
    if (episode.isPresent(agent, scene.step))
      stamp(context, markOf(agent), at, isChosen ? 1.4 : 1.1);
  }
  for (const { kind, cell, exactly } of scene.events) {
    const at = view.toScreen(exactly?.slice(1) ?? cell);
    if (scene.holds(at)) stamp(context, MARKS[kind], at, 1.1);
  }
  for (const [name, at] of ports) label(name, at);
  for (const [agent, at] of places) label(agent.name, at, agent.colour);
  return places;
}

/** Probability as depth of colour. The more of the map it covers, the paler it is drawn. */
function paintBelief({ context, view, episode, holder, density }) {
  if (!density?.peak) return;
  density.raster ??= (() => {
    const depth = density.values.map((value) => (value / density.peak) ** 0.6);
    const mean = depth.reduce((sum, it) => sum + it, 0) / depth.length;
    const opacity = 0.85 * (1 - 0.6 * mean) * Math.min(1, 4 * Math.sqrt(density.total));
    return tinted(
      episode.blocks,
      holder.colour,
      (x, y) => opacity * depth[x * episode.blocks[1] + y],
    );
  })();
  lay(context, view, density.raster, [episode.block, episode.block]);
}

function paintTrack(scene, agent) {
  const { context, view, episode, time, step } = scene;
  const here = episode.positionOf(agent, time);
  if (!here) return;
  const points = episode.wakeOf(agent, time).map(view.toScreen);
  if (agent.jumps) {
    for (const at of points.slice(1)) stamp(context, { ...MARKS.miss, fill: agent.colour }, at);
  } else {
    line(context, points, agent.colour, { halo: true, dash: agent.kind === "decoy" ? [5, 4] : [] });
  }
  const isOff = episode.choiceAt(agent.name, step)?.reason === "refuelling";
  if (agent.range && !isOff && episode.isPresent(agent, step)) {
    trace(scene, outlineOf({ circle: [...here, agent.range] }), { stroke: agent.colour });
  }
}

/** The chosen agent's sector, its plan or goal, and the cells that it weighed. */
function paintThoughts(scene) {
  const { context, view, episode, holder, step } = scene;
  const choice = holder && episode.isPresent(holder, step) && episode.choiceAt(holder.name, step);
  if (!choice) return;
  const { colour } = holder;
  if (choice.duty?.sector)
    trace(scene, outlineOf(choice.duty.sector), { stroke: colour, dash: [8, 5] });
  const plan = episode.planAt(holder.name, step);
  const ahead = plan.length ? plan : choice.goal && !choice.scores.length ? [choice.goal] : [];
  if (ahead.length && !holder.jumps) {
    const points = [episode.positionOf(holder, scene.time), ...ahead].map(view.toScreen);
    line(context, points, colour, { width: 1.5, dash: [2, 4] });
  }
  const [best, worst] = [choice.scores[0]?.[2], choice.scores.at(-1)?.[2]];
  for (const [x, y, score] of view.scale[0] >= 12 ? choice.scores : []) {
    const half = 0.1 + (0.3 * (score - worst)) / (best - worst || 1);
    trace(scene, outlineOf({ circle: [x, y, half] }), { stroke: palette.ink, dash: [2, 2] });
  }
}

function paintEvidence(scene) {
  const { context, view, episode, step } = scene;
  const put = (mark, cell, size) =>
    scene.holds(view.toScreen(cell)) && stamp(context, mark, view.toScreen(cell), size);
  for (const contact of episode.contacts) {
    const age = step - contact.step;
    if (age >= 0 && age < CONTACTS_LINGER && scene.sees(contact.by))
      put(MARKS.contact, contact.cell, 0.8 - 0.08 * age);
  }
  for (const report of episode.reports) {
    if (report.topic === "position" && report.step <= step && scene.sees(report.to))
      put(MARKS.report, report.claim);
  }
}
