// One picture of an episode, with one agent's belief on it.
import { chip, fill, h, palette, percent, select } from "#viewer/dom.js";
import { Gauge } from "#viewer/gauge.js";
import { paintMap } from "#viewer/map.js";
import { axes, scaleBar } from "#viewer/pen.js";
import { paintStrip } from "#viewer/strip.js";

const CLICK_SLOP = 4;
const PICK_RADIUS = 14;

export class Pane {
  #places = new Map();
  #density = {};

  constructor(viewer, episode, holder, title = "") {
    Object.assign(this, { viewer, episode, title, subject: null });
    this.canvas = h("canvas", { role: "img", "aria-label": "The episode at this step" });
    this.heading = h("div", { class: "pane-heading" });
    this.remark = h("span", { class: "remark" });
    this.readout = h("div", { class: "readout" });
    this.stage = h("div", { class: "stage" }, this.canvas, this.readout, this.remark);
    const activate = () => viewer.activate(this);
    this.element = h(
      "section",
      { class: "pane", onpointerdown: activate, onfocusin: activate },
      this.heading,
      this.stage,
    );
    this.show(holder);
    this.#listen();
    new ResizeObserver(() => viewer.redraw()).observe(this.stage);
  }

  show(name, subject = null) {
    const { episode } = this;
    this.holder = episode.thinkers.find((it) => it.name === name);
    this.subject = subject;
    this.beliefs = this.holder ? episode.beliefsOf(name, subject) : [];
    const options = episode.thinkers.flatMap(({ name: holder }) => {
      const subjects = episode.beliefsOf(holder).map((it) => it.subject);
      return [null, ...(subjects.length > 1 ? subjects : [])].map((about) => [
        { holder, about },
        about ? `${holder}, about ${about}` : holder,
      ]);
    });
    options.push([{}, "nobody"]);
    const [chosen] =
      options.find(([it]) => it.holder === name && it.about === subject) ?? options.at(-1);
    const choose = ({ holder, about }) => {
      this.show(holder, about);
      this.heading.querySelector("select").focus();
    };
    fill(
      this.heading,
      this.title && h("strong", {}, this.title),
      h(
        "label",
        {},
        chip(this.holder?.colour ?? palette.rule),
        "Belief of ",
        select(options, chosen, choose),
      ),
    );
    this.viewer.redraw(true);
  }

  /** Without the truth, only the side whose belief is shown can be seen. */
  sees = (name) =>
    this.viewer.truth || this.episode.named.get(name)?.side === (this.holder?.side ?? "searchers");

  /** What has happened at some place by a step, of what this pane may show. */
  eventsBy(step) {
    return this.episode.events.filter(({ step: when, kind, target }) => {
      const known =
        this.viewer.truth ||
        ["intercepted", "inspected"].includes(kind) ||
        (kind === "detected" && !this.episode.contacts.length);
      const isNews =
        !["alert", "event"].includes(kind) &&
        (kind !== "arrived" || this.episode.named.get(target).kind !== "decoy");
      return when <= step && known && isNews;
    });
  }

  draw() {
    const { viewer, episode, canvas, holder, beliefs } = this;
    const size = [this.stage.clientWidth, this.stage.clientHeight];
    const [width, height] = size.map((length) => Math.round(length * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d");
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    const view = viewer.camera.view(episode, size, viewer.lastStep);
    const { left, top, right, bottom } = view.frame;
    this.view = view;
    canvas.dataset.view = JSON.stringify([...view.origin, ...view.scale]);
    context.fillStyle = "white";
    context.fillRect(0, 0, ...size);
    context.fillStyle = palette.water;
    context.fillRect(left, top, right - left, bottom - top);
    axes(context, view, episode.isLine ? new Gauge() : episode.gauge);

    const [time, step] = [viewer.time, viewer.step].map((it) => Math.min(it, episode.steps));
    const density = this.#densityAt(episode.frameAt(step));
    this.#places = (episode.isLine ? paintStrip : paintMap)({
      ...{ context, size, view, episode, time, step, holder, beliefs, density },
      agents: episode.agents.filter((it) => this.sees(it.name)),
      events: this.eventsBy(step),
      messages: viewer.messages,
      sees: this.sees,
      holds: ([x, y]) => x >= left - 1 && x <= right + 1 && y >= top - 1 && y <= bottom + 1,
    });
    if (episode.gauge.miles && !episode.isLine) scaleBar(context, view, episode.gauge);
    const recorded = episode.frames[episode.frameAt(step)];
    const share =
      beliefs.length > 1
        ? `${density.total.toFixed(1)} of ${beliefs.length}`
        : percent(density.total);
    const asOf = recorded === step ? "" : `, as of ${episode.gauge.clock(recorded)}`;
    const believes = beliefs.length > 0 && (density.total > 0 || episode.isPresent(holder, step));
    this.remark.textContent = believes ? `${share} still at sea${asOf}` : "";
  }

  #densityAt(frame) {
    const { beliefs, episode } = this;
    if (this.#density.frame !== frame || this.#density.beliefs !== beliefs) {
      this.#density = { frame, beliefs, ...episode.density(beliefs, frame) };
    }
    return this.#density;
  }

  #listen() {
    const { canvas, viewer } = this;
    let drag = null;
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      drag = { last: [event.offsetX, event.offsetY], distance: 0 };
    });
    canvas.addEventListener("pointermove", (event) => {
      const point = [event.offsetX, event.offsetY];
      this.readout.textContent = this.#describe(point);
      if (!drag) return;
      const shift = point.map((it, axis) => it - drag.last[axis]);
      drag = { last: point, distance: drag.distance + Math.hypot(...shift) };
      viewer.camera.pan(this.view, shift);
      viewer.redraw();
    });
    canvas.addEventListener("pointerup", (event) => {
      if (drag?.distance < CLICK_SLOP) this.#pick([event.offsetX, event.offsetY]);
      drag = null;
    });
    canvas.addEventListener("pointercancel", () => {
      drag = null;
    });
    canvas.addEventListener("pointerleave", () => fill(this.readout));
    const zoom = (event) => {
      if (event.deltaY > 0 && viewer.camera.zoom === 1) return; // let the page scroll
      event.preventDefault();
      viewer.camera.zoomBy(Math.exp(-event.deltaY / 400), this.view, [
        event.offsetX,
        event.offsetY,
      ]);
      viewer.redraw();
    };
    canvas.addEventListener("wheel", zoom, { passive: false });
  }

  #pick([x, y]) {
    const near = [...this.#places]
      .map(([agent, at]) => ({ agent, distance: Math.hypot(at[0] - x, at[1] - y) }))
      .filter(
        ({ agent, distance }) => distance < PICK_RADIUS && this.episode.thinkers.includes(agent),
      )
      .sort((one, other) => one.distance - other.distance);
    if (near.length) this.show(near[0].agent.name);
  }

  #describe(point) {
    const { episode } = this;
    const cell = this.view?.toWorld(point).map(Math.round) ?? [];
    if (episode.isLine) {
      if (!cell.every((it, axis) => it >= 0 && it < this.view.extent[axis])) return "";
      const known = this.holder && cell[0] <= Math.min(this.viewer.step, episode.steps);
      const { values } = episode.density(this.beliefs, episode.frameAt(cell[0]));
      const chance = values[Math.floor(cell[1] / episode.block)] / episode.block;
      return `step ${cell[0]}, cell ${cell[1]}${known ? ` about ${percent(chance, 2)}` : ""}`;
    }
    const terrain = episode.terrainAt(cell);
    if (terrain === undefined) return "";
    if (!terrain || !this.beliefs.length)
      return episode.gauge.place(cell) + (terrain ? "" : " land");
    const [x, y] = cell.map((it) => Math.floor(it / episode.block));
    const chance = this.#density.values[x * episode.blocks[1] + y] / episode.block ** 2;
    return `${episode.gauge.place(cell)} about ${percent(chance, 2)}`;
  }
}
