// Handles on the map, for dragging ports, searchers' starts and nodes. Arrow keys move them too.
import { written } from "#console/schema.js";
import { h } from "#viewer/dom.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const APART = 20;

export class Handles {
  element = h("div", { class: "handles" });
  #handles = [];
  /** New handles wait for a drag to end, or it would be lost. */
  #isDragging = false;
  #later = null;

  constructor(viewer, edit) {
    Object.assign(this, { viewer, edit });
    viewer.addEventListener("draw", () => this.#place());
  }

  show(settings, episode) {
    this.#later = this.#isDragging ? () => this.show(settings, episode) : null;
    if (this.#later) return;
    const ports = Object.fromEntries(episode.ports.map(({ name, cell }) => [name, cell]));
    const cellOf = (place) =>
      typeof place === "string" ? ports[place] : Array.isArray(place) ? place : null;
    const wanted = Object.entries(ports).map(([name, cell]) => ({
      kind: "port",
      label: `port ${name}`,
      path: ["world", "ports", name],
      cell,
    }));
    for (const { name, kind, colour, track, at, jumps } of episode.agents) {
      // One that an event adds has no keys of its own in the form.
      if (!Object.hasOwn(kind === "node" ? settings.commands : settings.searchers, name)) continue;
      if (kind === "node" && at)
        wanted.push({
          kind,
          label: `node ${name}`,
          path: ["commands", name, "at"],
          cell: at,
          colour,
        });
      if (kind !== "searcher" || jumps) continue;
      const cell = cellOf(settings.searchers[name].start) ?? track[0].map(Math.round);
      wanted.push({
        kind,
        label: `start of ${name}`,
        path: ["searchers", name, "start"],
        cell,
        colour,
      });
    }
    const focused = document.activeElement.ariaLabel;
    this.ports = Object.entries(ports);
    this.#handles = wanted.map((it) => Object.assign(it, { element: this.#element(it) }));
    this.element.replaceChildren(...this.#handles.map((it) => it.element));
    this.#place();
    this.#handles.find((it) => it.element.ariaLabel === focused)?.element.focus();
  }

  #element(handle) {
    const element = h("button", {
      type: "button",
      class: `handle ${handle.kind}`,
      style: handle.colour && `--colour: ${handle.colour}`,
      "aria-label": `Move the ${handle.label}`,
      title: `Drag to move the ${handle.label}`,
    });
    let grip = null;
    element.addEventListener("pointerdown", (event) => {
      element.setPointerCapture(event.pointerId);
      this.#isDragging = true;
      grip = { from: [event.clientX, event.clientY], cell: handle.cell, moved: false };
    });
    element.addEventListener("pointermove", (event) => {
      if (!grip) return;
      grip.moved ||= Math.hypot(event.clientX - grip.from[0], event.clientY - grip.from[1]) > 4;
      if (!grip.moved) return;
      handle.cell = this.#cellUnder(event);
      handle.isHeld = true;
      this.viewer.panes[0].readout.textContent = `${handle.label}: ${this.viewer.episodes[0].gauge.place(handle.cell)}`;
      this.#place();
    });
    element.addEventListener("lostpointercapture", () => {
      this.#isDragging = false;
      if (grip?.moved) this.#send(handle);
      else this.#later?.();
      [grip, handle.isHeld] = [null, false];
    });
    element.addEventListener("keydown", (event) => {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      const { isLine, along } = this.viewer.episodes[0];
      const move = isLine && !along ? ARROWS[event.key].toReversed() : ARROWS[event.key];
      handle.cell = handle.cell.map((it, axis) => it + move[axis] * (event.shiftKey ? 10 : 1));
      this.#place();
      this.#send(handle);
    });
    return element;
  }

  /** A searcher that is dropped on a port starts at that port, wherever it is moved to later. */
  #send({ kind, path, cell }) {
    const port =
      kind !== "port" && this.ports.find(([, at]) => String(at.map(Math.round)) === String(cell));
    const { gauge } = this.viewer.episodes[0];
    const [lat, lon] = gauge.lattice ? gauge.latLon(cell).map((it) => Number(it.toFixed(4))) : [];
    const spot = gauge.lattice ? { lat, lon: lon < -180 ? lon + 360 : lon } : cell;
    this.edit([{ path, text: written(port ? port[0] : spot) }]);
  }

  #cellUnder(event) {
    const [{ view, canvas, episode }] = this.viewer.panes;
    const { left, top } = canvas.getBoundingClientRect();
    const [x, y] = view.toWorld([event.clientX - left, event.clientY - top]).map(Math.round);
    const cell = episode.isLine ? [y, y] : [x, y];
    return cell.map((it, axis) => Math.min(Math.max(it, 0), episode.size[axis] - 1));
  }

  /** Handles that would cover each other are set side by side, towards the middle of the map. */
  #place() {
    const [pane] = this.viewer.panes;
    if (!pane?.view) return;
    const { view, episode, stage } = pane;
    if (this.element.parentNode !== stage && !this.#isDragging) {
      const focused = this.#handles.find((it) => it.element === document.activeElement);
      stage.append(this.element);
      focused?.element.focus();
    }
    const { left, top, right, bottom } = view.frame;
    const taken = [];
    for (const { element, cell, isHeld } of this.#handles) {
      let [x, y] = view.toScreen(episode.isLine ? [0, cell[episode.along]] : cell);
      element.hidden = x < left || x > right || y < top || y > bottom;
      const aside = x < (left + right) / 2 ? APART : -APART;
      while (!isHeld && taken.some((it) => Math.hypot(it[0] - x, it[1] - y) < APART - 1))
        x += aside;
      taken.push([x, y]);
      Object.assign(element.style, { left: `${x}px`, top: `${y}px` });
    }
  }
}
