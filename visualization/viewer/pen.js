// Strokes, words and rasters on a canvas.
import { palette } from "#viewer/dom.js";

const FONT = "system-ui, sans-serif";

export function line(
  context,
  points,
  colour,
  { width = 2, dash = [], halo = false, alpha = 1 } = {},
) {
  context.save();
  context.beginPath();
  for (const point of points) context.lineTo(...point);
  Object.assign(context, { lineJoin: "round", globalAlpha: alpha });
  if (halo) {
    Object.assign(context, { strokeStyle: "white", lineWidth: width + 2 });
    context.stroke();
  }
  context.setLineDash(dash);
  Object.assign(context, { strokeStyle: colour, lineWidth: width });
  context.stroke();
  context.restore();
}

/** Writes names beside points, each where it covers none of the earlier ones. */
export function labeller(context, [width, height]) {
  const taken = [];
  return (text, [x, y], colour = palette.ink) => {
    const name = text.length > 24 ? `${text.slice(0, 23)}…` : text;
    context.font = `600 12px ${FONT}`;
    const half = context.measureText(name).width / 2 + 2;
    const spots = [
      [x, y - 16],
      [x, y + 17],
      [x - half - 10, y],
      [x + half + 10, y],
    ].map(([left, top]) => [
      Math.min(Math.max(left, half), width - half),
      Math.min(Math.max(top, 8), height - 8),
    ]);
    const isFree = ([left, top]) =>
      taken.every((it) => Math.abs(it.left - left) > it.half + half || Math.abs(it.top - top) > 14);
    const spot = spots.find(isFree);
    if (!spot) return;
    taken.push({ left: spot[0], top: spot[1], half });
    Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
    Object.assign(context, { strokeStyle: "white", lineWidth: 3, fillStyle: colour });
    context.strokeText(name, ...spot);
    context.fillText(name, ...spot);
  };
}

/** One colour, with an opacity from 0 to 1 for each pixel. Row 0 is the southernmost. */
export function tinted([width, height], colour, opacityAt) {
  const image = new ImageData(width, height);
  const rgb = [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));
  for (let x = 0; x < width; x++) {
    for (let y = 0; y < height; y++) {
      const opacity = opacityAt(x, y);
      if (opacity > 0) image.data.set([...rgb, 255 * opacity], 4 * ((height - 1 - y) * width + x));
    }
  }
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

/** Lays a raster on the world, with each of its pixels covering `cells` along x and y. */
export function lay(context, view, raster, cells = [1, 1]) {
  const [width, height] = [raster.width * cells[0], raster.height * cells[1]];
  context.imageSmoothingEnabled = false;
  context.drawImage(
    raster,
    ...view.toScreen([-0.5, height - 0.5]),
    width * view.scale[0],
    height * view.scale[1],
  );
}

/** The border of the world, with numbers along two of its sides. */
export function axes(context, view, gauge) {
  const { left, top, right, bottom } = view.frame;
  Object.assign(context, {
    strokeStyle: palette.rule,
    lineWidth: 1,
    fillStyle: palette.muted,
    font: `11px ${FONT}`,
  });
  context.strokeRect(left, top, right - left, bottom - top);
  const [low, high] = [view.toWorld([left, bottom]), view.toWorld([right, top])];
  for (const [axis, pixels] of [right - left, bottom - top].entries()) {
    Object.assign(context, {
      textAlign: axis ? "right" : "center",
      textBaseline: axis ? "middle" : "top",
    });
    for (const { at, text } of gauge.ticks(axis, low, high, pixels)) {
      const [x, y] = view.toScreen(at);
      context.fillText(text, ...(axis ? [left - 6, y] : [x, bottom + 6]));
      context.fillRect(...(axis ? [left - 3, y, 3, 1] : [x, bottom, 1, 3]));
    }
  }
}

export function scaleBar(context, view, gauge) {
  const { cells, text } = gauge.scale(50 / view.scale[0]);
  const [x, y, length] = [view.frame.right - 12, view.frame.bottom - 10, cells * view.scale[0]];
  line(
    context,
    [
      [x - length, y - 4],
      [x - length, y],
      [x, y],
      [x, y - 4],
    ],
    palette.ink,
    { width: 1.2, halo: true },
  );
  Object.assign(context, {
    fillStyle: palette.ink,
    font: `11px ${FONT}`,
    textAlign: "center",
    textBaseline: "bottom",
  });
  context.fillText(text, x - length / 2, y - 3);
}

export function clipped(context, { left, top, right, bottom }, margin, draw) {
  context.save();
  context.beginPath();
  context.rect(left - margin, top - margin, right - left + 2 * margin, bottom - top + 2 * margin);
  context.clip();
  draw();
  context.restore();
}
