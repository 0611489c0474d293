// The symbols of the map, the legend and the timeline. Each kind has a shape of its own, so
// that nothing is told by colour alone.
import { palette, svg } from "#viewer/dom.js";

const SHAPES = {
  circle: "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0 -10 0Z",
  dot: "M-2.5 0a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0 -5 0Z",
  square: "M-4.5 -4.5h9v9h-9Z",
  diamond: "M0 -7L6 0L0 7L-6 0Z",
  triangle: "M0 -7L7 5H-7Z",
  down: "M0 5L5 -4H-5Z",
  wings: "M0 -7L2 -2L8 2V4L1.5 2L1 6H-1L-1.5 2L-8 4V2L-2 -2Z",
  star: "M0 -10L2.9 -3.5L9.5 -3L4.5 1.6L6 8.5L0 4.9L-6 8.5L-4.5 1.6L-9.5 -3L-2.9 -3.5Z",
  plus: "M-2.5 -8h5v5.5h5.5v5h-5.5v5.5h-5v-5.5h-5.5v-5h5.5Z",
  cross: "M-3 -6L0 -3L3 -6L6 -3L3 0L6 3L3 6L0 3L-3 6L-6 3L-3 0L-6 -3Z",
  letter: "M-6 -4.5h12v9h-12ZM-6 -4.5L0 1L6 -4.5",
  flag: "M-5 7V-7L7 -3L-3.5 1V7Z",
  arrow: "M-5 -5L6 0L-5 5L-2 0Z",
};

export const MARKS = {
  port: { shape: "square", fill: "white", label: "port" },
  detected: { shape: "star", fill: "#f0e442", label: "detected" },
  intercepted: { shape: "plus", fill: "#009e73", label: "intercepted" },
  inspected: { shape: "plus", fill: "white", label: "decoy inspected" },
  arrived: { shape: "cross", fill: palette.escape, label: "arrived" },
  false_alarm: { shape: "down", fill: "white", label: "false alarm" },
  contact: { shape: "diamond", fill: "#f0e442", label: "contact" },
  report: { shape: "letter", fill: "white", label: "report" },
  alert: { shape: "triangle", fill: "#d55e00", label: "alert" },
  order: { shape: "arrow", fill: palette.ink, label: "order" },
  event: { shape: "flag", fill: "#56b4e9", label: "event" },
  miss: { shape: "dot", fill: palette.muted, edge: "white", label: "word of a look" },
  lost: { shape: "cross", fill: "#d55e00", edge: "white", label: "message lost" },
};

export function markOf(agent) {
  const shapes = { searcher: agent.flies ? "wings" : "circle", node: "triangle" };
  return {
    shape: shapes[agent.kind] ?? "diamond",
    fill: agent.colour,
    edge: "white",
    label: agent.name,
  };
}

const paths = new Map(Object.entries(SHAPES).map(([name, path]) => [name, new Path2D(path)]));

export function stamp(context, mark, [x, y], size = 1) {
  context.save();
  context.translate(x, y);
  context.scale(size, size);
  Object.assign(context, {
    fillStyle: mark.fill,
    strokeStyle: mark.edge ?? palette.ink,
    lineWidth: 1.2 / size,
  });
  context.fill(paths.get(mark.shape));
  context.stroke(paths.get(mark.shape));
  context.restore();
}

export const icon = (mark) =>
  svg(
    "svg",
    { viewBox: "-10 -10 20 20", class: "icon", "aria-hidden": "true" },
    svg("path", { d: SHAPES[mark.shape], fill: mark.fill, stroke: mark.edge ?? palette.ink }),
  );
