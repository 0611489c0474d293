// A form for the whole scenario, made from its schema. Plug-ins are in the schema too.
import { control } from "#console/controls.js";
import { written } from "#console/schema.js";
import { button, fill, h, select, toggle } from "#viewer/dom.js";

const SECTIONS = [
  "searchers",
  "targets",
  "commands",
  "links",
  "reports",
  "events",
  "metrics",
  "world",
  "campaign",
];
const HIDDEN = new Set(["version", "type", "drawing"]);
/** These are in view even while they have their defaults. The rest are folded away until set. */
const USUAL = new Set(
  "believes biases actual delay loss tasking accuracy trust says speed depart pd to stop_on".split(
    " ",
  ),
);
const USUAL_IN_EVENTS = new Set("at when set add remove cut report".split(" "));
/** The parts of these kinds share keys, most of which are seldom set. */
const SHARE_KEYS = new Set(["motion", "sensor", "event"]);
const NO_PARTS = "none without --plugin";

const isRecord = (value) => value !== null && typeof value === "object" && !Array.isArray(value);
const own = (record, key) =>
  isRecord(record) && Object.hasOwn(record, key) ? record[key] : undefined;
const within = ({ path, value, raw }, key) => ({
  path: [...path, key],
  value: own(value, key),
  raw: own(raw, key),
});
/** A file may give one part for a list, and a bare name for a part. */
const listed = (value) => (Array.isArray(value) ? value : value == null ? [] : [value]);
const spelledOut = (part) => (typeof part === "string" ? { type: part } : part);

export class Form {
  element = h("div", { class: "form" });
  #opened = new Set([JSON.stringify(["searchers"])]);

  /** Text that has been sent gives way to the scenario's. Text that is being typed doesn't. */
  #sent = new Set();
  #pressed = false;
  #retry = 0;
  #shown = [];

  /** `edit` takes a list of { path, text }. */
  constructor(schema, edit) {
    Object.assign(this, { schema, edit });
    this.element.addEventListener("pointerdown", (event) => {
      this.#pressed = !event.target.matches("select");
    });
    for (const release of ["pointerup", "pointercancel"]) {
      document.addEventListener(release, () => {
        this.#pressed = false;
      });
    }
  }

  show(data, settings) {
    this.settings = settings;
    this.#shown = [data, settings];
    clearTimeout(this.#retry);
    const choosing = CSS.supports("selector(:open)") && this.element.querySelector("select:open");
    if (this.#pressed || choosing) {
      // A new form would swallow the click that is under way.
      this.#retry = setTimeout(() => this.show(data, settings), 100);
      return;
    }
    const { id, value, defaultValue } = document.activeElement;
    const top = { path: [], value: settings, raw: data };
    const { properties } = this.schema.root;
    const rest = Object.fromEntries(
      Object.entries(properties).filter(([key]) => !SECTIONS.includes(key)),
    );
    fill(
      this.element,
      h("p", { class: "hint" }, "On the map, drag a port or a searcher's dashed ring."),
      SECTIONS.map((key) => this.#field(properties[key], within(top, key))),
      this.#group(["episode"], "episode", this.#fields({ properties: rest }, top)),
    );
    const focused = id && document.getElementById(id);
    if (!focused) return;
    focused.focus({ preventScroll: true });
    if (focused.type === "text" && value !== defaultValue && !this.#sent.has(`${id} ${value}`))
      focused.value = value;
    this.#sent.clear();
  }

  #set(path, value) {
    this.edit([{ path, text: value === null ? null : written(value) }]);
  }

  #group(path, title, children, note = "") {
    const key = JSON.stringify(path);
    const ontoggle = (event) => this.#opened[event.target.open ? "add" : "delete"](key);
    const summary = h("summary", {}, title, note && h("small", {}, note));
    return h(
      "details",
      { open: this.#opened.has(key), ontoggle, "data-path": path.join(".") },
      summary,
      h("div", {}, children),
    );
  }

  #row(node, path, input, text = path.at(-1).replaceAll("_", " ")) {
    const label = h("label", { for: JSON.stringify(path) }, text);
    const isMapping = this.schema.forms(node)[0]?.additionalProperties === true;
    return h(
      "div",
      {
        class: isMapping ? "field wide" : "field",
        title: node.description?.replaceAll("`", ""),
        "data-path": path.join("."),
      },
      label,
      input,
    );
  }

  #fields(form, place, { isUsual = (key) => USUAL.has(key), inherited } = {}) {
    const keys = Object.keys(form.properties ?? {}).filter((key) => !HIDDEN.has(key));
    const required = (key) => !inherited && form.required?.includes(key);
    const inView = (key) => required(key) || own(place.raw, key) !== undefined || isUsual(key);
    const field = (key) =>
      this.#field(
        form.properties[key],
        within(place, key),
        inherited && (own(inherited, key) ?? null),
      );
    const [usual, others] = [keys.filter(inView), keys.filter((key) => !inView(key))];
    usual.sort((one, other) => Boolean(required(other)) - Boolean(required(one)));
    return [
      usual.map(field),
      others.length > 0 &&
        this.#group([...place.path, "…"], `${others.length} more`, others.map(field)),
    ];
  }

  #field(node, place, inherited) {
    const [kind, forms] = [this.schema.kindOf(node), this.schema.forms(node)];
    const { path, value, raw } = place;
    const [first] = forms;
    if (kind === "biases") return this.#biases(place);
    if (kind === "overlay") return this.#overlay(place);
    if (kind) return this.#part(kind, node, place);
    const entryKind = this.schema.kindOf(first.additionalProperties || {});
    if (entryKind && entryKind !== "overlay") return this.#namedParts(entryKind, node, place);
    const itemKind = this.schema.kindOf(first.items ?? {});
    if (itemKind && place.path.length === 3) return this.#list(itemKind, node, place);
    if (first.properties && inherited === undefined) return this.#optional(node, first, place);
    const entry = forms.length === 1 && first.additionalProperties;
    if (entry?.$ref) return this.#named(entry, place);
    if (entry && path.join() === "world,ports") return this.#ports(entry, place);
    const id = JSON.stringify(path);
    const set = (text) => {
      this.#sent.add(`${id} ${document.getElementById(id).value}`);
      this.edit([{ path, text }]);
    };
    const shown = raw ?? value;
    return this.#row(
      node,
      path,
      control(forms, { id, value: shown, given: raw != null, inherited, set }),
    );
  }

  /** Keys that can be left out as a whole get a switch. */
  #optional(node, form, place) {
    const { path, value } = place;
    const switchTo = (on) => this.#set(path, on ? this.schema.starter(form, this.settings) : null);
    const children = [
      node.anyOf && toggle("on", Boolean(value), switchTo),
      value && this.#fields(form, place, { isUsual: () => Boolean(node.anyOf) }),
    ];
    return this.#group(path, path.at(-1), children, node.anyOf && !value ? "off" : "");
  }

  /** Put a new part at a path, with any keys that are kept from the one before it. */
  #choose(kind, type, path, kept = {}) {
    const form = this.schema.parts(kind).get(type);
    if (Object.keys(form.properties).length === 1) return this.#set(path, type);
    const needsFile = form.required?.includes("file") || "rows" in form.properties;
    const file = needsFile && prompt(`The file for '${type}', in the scenario's folder:`);
    if (needsFile && !file) return this.show(...this.#shown);
    const starter = this.schema.starter(form, this.settings);
    return this.#set(path, { type, ...starter, ...kept, ...(file && { file }) });
  }

  #part(kind, node, { path, raw, value: given }, label) {
    const value = spelledOut(given);
    const place = { path, raw, value };
    const parts = this.schema.parts(kind);
    const isOwn = (key) =>
      !SHARE_KEYS.has(kind) || ![...parts.values()].every((it) => key in it.properties);
    const change = (type) => {
      if (type === null) return this.#set(path, null);
      const kept = Object.entries(isRecord(raw) ? raw : {}).filter(
        ([key]) => key !== "type" && key in parts.get(type).properties && !isOwn(key),
      );
      return this.#choose(kind, type, path, Object.fromEntries(kept));
    };
    const options = [
      ...(node.anyOf ? [[null, "none"]] : []),
      ...[...parts.keys()].sort().map((it) => [it, it]),
    ];
    const form = parts.get(value?.type);
    const chooser = select(options, value?.type ?? null, change, {
      id: JSON.stringify(path),
      title: form?.description,
    });
    const isUsual = (key) =>
      USUAL.has(key) ||
      (isOwn(key) && kind !== "motion") ||
      (kind === "event" && USUAL_IN_EVENTS.has(key));
    return [
      this.#row(node, path, chooser, label),
      form && h("div", { class: "nested" }, this.#fields(form, place, { isUsual })),
    ];
  }

  #partAdder(kind, path, add) {
    const names = [...this.schema.parts(kind).keys()].sort();
    const options = [[null, names.length ? "add…" : NO_PARTS], ...names.map((it) => [it, it])];
    return select(options, null, (type) => type !== null && add(type), {
      id: JSON.stringify(path),
      disabled: !names.length,
    });
  }

  /** Parts in order, such as rules. */
  #list(kind, node, { path, value, raw }) {
    const parts = listed(value);
    const items = parts.map((part, number) => {
      const item = { path: [...path, String(number)], value: part, raw: listed(raw)[number] };
      return [
        this.#part(kind, node.items, item, `${number + 1}.`),
        this.#remover(item.path, spelledOut(part).type),
      ];
    });
    const add = (type) => this.#choose(kind, type, [...path, String(parts.length)]);
    return [
      this.#row(node, path, this.#partAdder(kind, path, add)),
      items.length > 0 && h("div", { class: "nested" }, items),
    ];
  }

  /** Parts by name. An event is named by the user, and a metric after its type. */
  #namedParts(kind, node, { path, value, raw }) {
    const names = Object.keys(value ?? {});
    const byName = isRecord(raw)
      ? raw
      : Object.fromEntries(listed(raw).map((it) => [spelledOut(it).type, it]));
    const entries = names.map((name) => {
      const it = within({ path, value, raw: byName }, name);
      return this.#group(it.path, name, [
        this.#part(kind, node.additionalProperties, it, "type"),
        this.#remover(it.path),
      ]);
    });
    const add = (type) => {
      let name = type;
      for (let number = 2; names.includes(name); number++) name = `${type} ${number}`;
      this.#opened.add(JSON.stringify([...path, name]));
      this.#choose(kind, type, [...path, name]);
    };
    const usual = this.schema.parts(kind).get(this.schema.usualPart(kind));
    const adder = usual
      ? this.#adder(path, names, () => this.schema.starter(usual, this.settings))
      : this.#row(
          node,
          [...path, "+"],
          this.#partAdder(kind, [...path, "+"], add),
          `a new ${kind}`,
        );
    return this.#group(path, path.at(-1), [entries, adder], String(names.length || "none"));
  }

  #biases(place) {
    const entries = [...this.schema.parts("biases")].map(([name, form]) => {
      const bias = within(place, name);
      const switchTo = (on) =>
        this.#set(bias.path, on ? this.schema.starter(form, this.settings) : null);
      const box = toggle(name.replaceAll("_", " "), Boolean(bias.value), switchTo);
      return h(
        "div",
        { title: form.description },
        box,
        bias.value &&
          h("div", { class: "nested" }, this.#fields(form, bias, { isUsual: () => true })),
      );
    });
    return this.#group(place.path, "biases", entries, Object.keys(place.value ?? {}).join(", "));
  }

  /** Keys laid over a pattern. Those that are left blank show the pattern's values. */
  #overlay(place) {
    const { path, value } = place;
    const { targets, searchers } = this.settings;
    const subject = path.at(-2) === "believes" ? path.at(-1) : path[1];
    const pattern = (own(targets, subject) ?? own(searchers, subject)).pattern ?? { type: "walk" };
    const type = value?.type ?? pattern.type;
    const fields = this.#fields(this.schema.parts("motion").get(type), place, {
      inherited: type === pattern.type ? pattern : {},
    });
    const title = path.at(-2) === "believes" ? `believes of ${subject}` : path.at(-1);
    return this.#group(
      path,
      title,
      [fields, path.at(-2) === "decoys" && this.#remover(path)],
      Object.keys(value ?? {}).length ? written(value) : "",
    );
  }

  #named(entry, place) {
    const { path, value, raw } = place;
    const { targets, searchers } = this.settings;
    if (path.at(-1) === "believes") {
      const hunted =
        path[0] === "targets" ||
        own(this.settings[path[0]], path[1]).members?.some((it) => own(targets, it));
      return Object.keys(hunted ? searchers : targets).map((name) =>
        this.#overlay(within(place, name)),
      );
    }
    const names = Object.keys(value ?? {});
    const [form] = this.schema.forms(entry);
    const isOverlay = this.schema.kindOf(entry) === "overlay";
    const entries = names.map((name) => {
      const it = within(place, name);
      return isOverlay
        ? this.#overlay(it)
        : this.#group(it.path, name, [this.#fields(form, it), this.#remover(it.path)]);
    });
    const copies =
      path.length === 1 && ["searchers", "targets"].includes(path[0]) && names.length > 0;
    const fresh = () =>
      copies ? own(raw, names.at(-1)) : isOverlay ? {} : this.schema.starter(form, this.settings);
    const count = names.length ? String(names.length) : "none";
    return this.#group(path, path.at(-1), [entries, this.#adder(path, names, fresh)], count);
  }

  /** A new port starts out on top of the last, from where it can be dragged. */
  #ports(entry, place) {
    const names = Object.keys(place.value);
    const fields = names.map((name) => this.#field(entry, within(place, name)));
    const fresh = () => own(place.raw, names.at(-1)) ?? [0, 0];
    const hint = h("p", { class: "hint" }, "Empty a box to remove that port.");
    return this.#group(place.path, "ports", [
      fields,
      names.length > 0 && hint,
      this.#adder(place.path, names, fresh),
    ]);
  }

  #adder(path, names, fresh) {
    const label = `The name of a new entry in ${path.at(-1)}`;
    const name = h("input", { type: "text", placeholder: "a new one's name", "aria-label": label });
    const onsubmit = (event) => {
      event.preventDefault();
      const wanted = name.value.trim();
      name.setCustomValidity(
        !wanted ? "Give it a name." : names.includes(wanted) ? "That name is taken." : "",
      );
      if (!name.reportValidity()) return;
      this.#opened.add(JSON.stringify([...path, wanted]));
      this.#set([...path, wanted], fresh());
    };
    name.addEventListener("input", () => name.setCustomValidity(""));
    return h("form", { class: "adder", onsubmit }, name, h("button", {}, "Add"));
  }

  /** An agent that goes is taken out of its nodes too. */
  #remover(path, name = path.at(-1)) {
    const nodes =
      path.length === 2 && ["searchers", "targets", "commands"].includes(path[0])
        ? Object.entries(this.settings.commands).filter(([, it]) => it.members.includes(name))
        : [];
    const edits = nodes.map(([node, it]) => ({
      path: ["commands", node, "members"],
      text: written(it.members.filter((member) => member !== name)),
    }));
    return button(`Remove ${name}`, () => this.edit([...edits, { path, text: null }]), {
      class: "quiet",
    });
  }
}
