// An episode's own words for times and places: steps and cells, or hours and degrees.
import { cellText, clamp } from "#viewer/dom.js";

const MINUTES = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 20, 30, 60, 120, 300, 600, 1200, 3600];

function angle(degrees, sides, digits) {
  const value = sides === "EW" ? ((((degrees + 180) % 360) + 360) % 360) - 180 : degrees;
  const total = Number((Math.abs(value) * 60).toFixed(digits ?? 3));
  const minutes = digits
    ? (total % 60).toFixed(digits).padStart(3 + digits, "0")
    : String(Number((total % 60).toFixed(3))).padStart(2, "0");
  const side = total % (180 * 60) ? sides[value < 0 ? 1 : 0] : "";
  return `${Math.floor(total / 60)}°${digits || total % 60 ? `${minutes}′` : ""}${side}`;
}

const roundSteps = (least) =>
  [1, 2, 5, 10].map((it) => it * 10 ** Math.floor(Math.log10(least))).find((it) => it >= least);

export class Gauge {
  constructor(units, size) {
    Object.assign(this, units, { size });
  }

  /** The time since the start. */
  clock(step) {
    if (!this.seconds) return `step ${step}`;
    const minutes = (step * this.seconds) / 60;
    if (minutes < 60) return `${Number(minutes.toFixed(1))}\u00a0min`;
    return `${Math.floor(Math.round(minutes) / 60)}\u00a0h\u00a0${String(Math.round(minutes) % 60).padStart(2, "0")}`;
  }

  span(first, last) {
    return this.seconds
      ? `${this.clock(first)} to ${this.clock(last)}`
      : `steps ${first} to ${last}`;
  }

  /** The date and time of a step, if the scenario has a `begins`. */
  date(step) {
    return this.begins
      ? `${new Date((this.begins + step * this.seconds) * 1000).toISOString().slice(0, 16).replace("T", " ")} UTC`
      : "";
  }

  /** [latitude, longitude], where longitudes run on across the antimeridian. */
  latLon(point) {
    const last = this.lattice.length - 1;
    const along = point.map((it, axis) => ((it + 0.5) / this.size[axis]) * last);
    const [i, j] = along.map((it) => clamp(Math.floor(it), 0, last - 1));
    const [u, v] = [along[0] - i, along[1] - j];
    const mix = (one, other, share) => one.map((it, k) => it + (other[k] - it) * share);
    const [near, far] = [i, i + 1].map((column) =>
      mix(this.lattice[column][j], this.lattice[column][j + 1], v),
    );
    return mix(near, far, u);
  }

  place(point) {
    if (!this.lattice) return cellText(point);
    const [lat, lon] = this.latLon(point);
    return `${angle(lat, "NS", 1)}\u00a0${angle(lon, "EW", 1)}`;
  }

  /** Round values between two corners of the view, along its bottom (0) or its left (1). */
  ticks(axis, low, high, pixels) {
    const edge = (share) => low.with(axis, low[axis] + share * (high[axis] - low[axis]));
    const valueAt = (share) =>
      this.lattice ? 60 * this.latLon(edge(share))[1 - axis] : edge(share)[axis];
    const [first, last] = [valueAt(0), valueAt(1)];
    const least = ((last - first) * (this.lattice ? 80 : 60)) / pixels;
    if (!(least > 0)) return [];
    const every = this.lattice
      ? (MINUTES.find((it) => it >= least) ?? 3600)
      : roundSteps(Math.max(least, 1));
    const ticks = [];
    for (let count = Math.ceil(first / every); count * every <= last; count++) {
      let share = (count * every - first) / (last - first);
      for (const _ of [1, 2]) share += (count * every - valueAt(share)) / (last - first);
      ticks.push({
        at: edge(share),
        text: this.lattice
          ? angle((count * every) / 60, axis ? "NS" : "EW")
          : String(count * every),
      });
    }
    return ticks;
  }

  /** A round distance that is about this many cells long. */
  scale(cells) {
    const miles = roundSteps(cells * this.miles);
    return { cells: miles / this.miles, text: `${Number(miles.toPrecision(1))} nmi` };
  }
}
