// Pan and zoom. Panes share one camera, so that they always show the same water.
import { clamp } from "#viewer/dom.js";

const MOST_ZOOM = 64;
const MARGIN = { left: 34, right: 14, top: 22, bottom: 26 };
const DEGREES = 28;
const NODE_STRIP = 34;

export class Camera {
  zoom = 1;
  /** The middle of the view, as shares of the whole width and height. */
  middle = [0.5, 0.5];

  reset() {
    Object.assign(this, new Camera());
  }

  /** How an episode lies in a canvas. A world one cell wide has steps along x and cells up y. */
  view(episode, [width, height], lastStep) {
    const strip = !episode.isLine && episode.agents.some((it) => it.kind === "node" && !it.at);
    const [left, top] = [
      MARGIN.left + (episode.gauge.lattice ? DEGREES : 0),
      MARGIN.top + strip * NODE_STRIP,
    ];
    const room = [width - left - MARGIN.right, height - top - MARGIN.bottom].map((it) =>
      Math.max(it, 1),
    );
    const extent = episode.isLine ? [lastStep + 1, episode.size[episode.along]] : episode.size;
    let scale = room.map((length, axis) => (length / extent[axis]) * this.zoom);
    if (!episode.isLine) scale = [Math.min(...scale), Math.min(...scale)];
    const [mx, my] = this.middle.map((share, axis) => (share * extent[axis] - 0.5) * scale[axis]);
    const origin = [left + room[0] / 2 - mx, top + room[1] / 2 + my];
    const toScreen = ([x, y]) => [origin[0] + x * scale[0], origin[1] - y * scale[1]];
    const [near, far] = [toScreen([-0.5, extent[1] - 0.5]), toScreen([extent[0] - 0.5, -0.5])];
    return {
      extent,
      scale,
      origin,
      toScreen,
      toWorld: ([x, y]) => [(x - origin[0]) / scale[0], (origin[1] - y) / scale[1]],
      /** The part of the canvas that the world shows in. */
      frame: {
        left: Math.max(left, near[0]),
        top: Math.max(top, near[1]),
        right: Math.min(left + room[0], far[0]),
        bottom: Math.min(top + room[1], far[1]),
      },
    };
  }

  pan(view, [dx, dy]) {
    const shift = [-dx, dy].map((pixels, axis) => pixels / view.scale[axis] / view.extent[axis]);
    this.#moveTo(this.middle.map((share, axis) => share + shift[axis]));
  }

  /** Whatever is under `point`, a place on the screen, stays there. */
  zoomBy(factor, view, point) {
    const before = this.zoom;
    this.zoom = clamp(before * factor, 1, MOST_ZOOM);
    const fixed = point
      ? view.toWorld(point).map((it, axis) => (it + 0.5) / view.extent[axis])
      : this.middle;
    this.#moveTo(fixed.map((it, axis) => it + ((this.middle[axis] - it) * before) / this.zoom));
  }

  #moveTo(middle) {
    const edge = 0.5 / this.zoom;
    this.middle = middle.map((share) => clamp(share, edge, 1 - edge));
  }
}
