// A world one cell wide, drawn as place against time.
import { palette } from "#viewer/dom.js";
import { MARKS, markOf, stamp } from "#viewer/marks.js";
import { clipped, labeller, line } from "#viewer/pen.js";

/** Returns where on the canvas each agent was drawn. */
export function paintStrip(scene) {
  const { context, view, episode, step } = scene;
  const { along } = episode;
  const at = (time, position) => view.toScreen([time, position[along]]);
  const places = new Map();
  clipped(context, view.frame, 0, () => {
    paintBeliefs(scene);
    paintTerrain(scene);
    for (const agent of scene.agents.filter((it) => it.track.length && it.joined <= step)) {
      const points = agent.track
        .slice(0, step + 1)
        .map((position, time) => at(time, position))
        .slice(agent.joined);
      const dot = { ...markOf(agent), shape: "dot" };
      if (agent.jumps) for (const point of points.slice(1)) stamp(context, dot, point, 1.7);
      else
        line(context, points, agent.colour, {
          halo: true,
          dash: agent.kind === "decoy" ? [5, 4] : [],
        });
      if (scene.holds(points.at(-1)) && (step > agent.joined || !agent.jumps))
        places.set(agent, points.at(-1));
    }
    for (const it of episode.contacts) {
      if (it.step <= step && scene.sees(it.by))
        stamp(context, MARKS.contact, at(it.step, it.cell), 0.7);
    }
  });
  const label = labeller(context, scene.size);
  for (const [agent, point] of places) stamp(context, markOf(agent), point, 1.1);
  for (const event of scene.events) {
    if (scene.holds(at(event.step, event.cell)))
      stamp(context, MARKS[event.kind], at(event.step, event.cell), 1.2);
  }
  for (const [agent, point] of places) label(agent.name, point, agent.colour);
  for (const { name, cell } of episode.ports) {
    const point = [(view.frame.left + view.frame.right) / 2, at(0, cell)[1]];
    if (scene.holds(point)) label(name, point);
  }
  Object.assign(context, {
    fillStyle: palette.muted,
    font: "11px system-ui, sans-serif",
    textAlign: "left",
  });
  context.fillText("cell ↑   step →", view.frame.left, view.frame.top - 6);
  return places;
}

function band({ context, view }, [first, last], [low, high]) {
  const [left, top] = view.toScreen([first - 0.5, high + 0.5]);
  const [right, bottom] = view.toScreen([last + 0.5, low - 0.5]).map(Math.round);
  context.fillRect(
    Math.round(left),
    Math.round(top),
    right - Math.round(left),
    bottom - Math.round(top),
  );
}

/** Every step so far has a column, shaded against that step's own peak. */
function paintBeliefs(scene) {
  const { context, view, episode, holder, beliefs, step } = scene;
  if (!holder) return;
  context.fillStyle = holder.colour;
  const stride = Math.ceil(1 / view.scale[0]);
  for (let frame = 0; frame <= episode.frameAt(step); frame += stride) {
    const { values, peak, total } = episode.density(beliefs, frame);
    const steps = [
      episode.frames[frame],
      Math.min((episode.frames[frame + stride] ?? episode.steps + 1) - 1, step),
    ];
    const opacity = 0.42 * Math.min(1, 4 * Math.sqrt(total));
    values.forEach((value, block) => {
      context.globalAlpha = opacity * (value / (peak || 1));
      if (value) band(scene, steps, [block * episode.block, (block + 1) * episode.block - 1]);
    });
  }
  context.globalAlpha = 1;
}

function paintTerrain(scene) {
  const { context, view, episode } = scene;
  episode.terrain.forEach((kind, cell) => {
    context.fillStyle = kind ? `${palette.hazard}33` : palette.land;
    if (kind !== 1) band(scene, [0, view.extent[0]], [cell, cell]);
  });
  for (const { cell } of episode.ports) {
    const ends = [-1, view.extent[0]].map((time) => view.toScreen([time, cell[episode.along]]));
    line(context, ends, palette.muted, { width: 1, dash: [2, 4] });
  }
}
