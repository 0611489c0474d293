// Water, land, and hazards that stay or move.
import { palette } from "#viewer/dom.js";
import { lay, tinted } from "#viewer/pen.js";

const prepared = new WeakMap();

function layersOf(episode) {
  if (!prepared.has(episode)) {
    const at = (x, y) => episode.terrain[x * episode.size[1] + y];
    prepared.set(episode, {
      land: tinted(episode.size, palette.land, (x, y) => at(x, y) === 0),
      hazards: tinted(
        episode.size,
        palette.hazard,
        (x, y) => at(x, y) > 1 && 0.1 + at(x, y) / 1600,
      ),
      coast: coastOf(episode.size, (x, y) => at(x, y) === 0),
    });
  }
  return prepared.get(episode);
}

/** The edges of cells, and not a smoothed line: those edges are what agents meet. */
function coastOf([width, height], isLand) {
  const coast = new Path2D();
  for (let x = 0; x < width; x++) {
    for (let y = 0; y < height; y++) {
      if (x && isLand(x, y) !== isLand(x - 1, y)) {
        coast.moveTo(x - 0.5, y - 0.5);
        coast.lineTo(x - 0.5, y + 0.5);
      }
      if (y && isLand(x, y) !== isLand(x, y - 1)) {
        coast.moveTo(x - 0.5, y - 0.5);
        coast.lineTo(x + 0.5, y - 0.5);
      }
    }
  }
  return coast;
}

export function outlineOf({ rect, circle, polygon }) {
  const path = new Path2D();
  if (circle) path.arc(...circle, 0, 2 * Math.PI);
  for (const corner of polygon ?? []) path.lineTo(...corner);
  if (rect) {
    const [west, south] = [Math.min(rect[0], rect[2]), Math.min(rect[1], rect[3])];
    path.rect(
      west - 0.5,
      south - 0.5,
      Math.abs(rect[2] - rect[0]) + 1,
      Math.abs(rect[3] - rect[1]) + 1,
    );
  }
  path.closePath();
  return path;
}

/** Draws a path that is given in cells. */
export function trace({ context, view }, path, { stroke, fill, dash = [], shift = [0, 0] }) {
  const [scale] = view.scale;
  context.save();
  context.transform(scale, 0, 0, -scale, ...view.toScreen(shift));
  context.setLineDash(dash.map((it) => it / scale));
  Object.assign(context, { strokeStyle: stroke, fillStyle: fill, lineWidth: 1.2 / scale });
  if (fill) context.fill(path);
  context.stroke(path);
  context.restore();
}

export function paintHazards(scene) {
  const { context, view, episode, step, time } = scene;
  lay(context, view, layersOf(episode).hazards);
  for (const storm of episode.storms) {
    const [first, last] = storm.during ?? [0, Number.POSITIVE_INFINITY];
    if (step < first || step > last) continue;
    const shift = (storm.velocity ?? [0, 0]).map((speed) => speed * time);
    trace(scene, outlineOf(storm), { stroke: palette.hazard, fill: `${palette.hazard}3d`, shift });
  }
}

export function paintLand(scene) {
  const { land, coast } = layersOf(scene.episode);
  lay(scene.context, scene.view, land);
  if (scene.view.scale[0] >= 1.5) trace(scene, coast, { stroke: palette.coast });
}
