// Reading the JSON Schema of scenarios, so that every declared key gets a control.

export class Schema {
  constructor(root) {
    this.root = root;
  }

  #resolved(node) {
    return node.$ref ? this.root.$defs[node.$ref.split("/").at(-1)] : node;
  }

  /** The plain forms that a value may take, apart from null. */
  forms(node) {
    const it = this.#resolved(node);
    const options = it.anyOf ?? it.oneOf;
    return options
      ? options.flatMap((option) => this.forms(option))
      : it.type === "null"
        ? []
        : [it];
  }

  /** For a key that holds a part: its kind, such as `policy`; or `overlay` or `biases`. */
  kindOf(node) {
    const references = [node, ...(node.anyOf ?? [])].map((it) => it.$ref ?? "");
    return references.map((it) => it.match(/\/any_(\w+)$/)?.[1]).find(Boolean);
  }

  /** Each registered part of a kind, by name. */
  parts(kind) {
    const forms = this.forms(this.root.$defs[`any_${kind}`]);
    if (kind === "biases")
      return new Map(
        Object.entries(forms[0].properties).map(([name, it]) => [name, this.forms(it)[0]]),
      );
    return new Map(
      forms.filter((it) => it.properties?.type).map((it) => [it.properties.type.const, it]),
    );
  }

  /** The part that is meant where no `type` is given, if its kind has one. */
  usualPart(kind) {
    return [...this.parts(kind)].find(([, form]) => !form.required.includes("type"))?.[0];
  }

  /** Values for the keys that a form requires, which should fit this scenario. */
  starter(form, settings) {
    const [ports, searchers, targets] = [
      settings.world.ports,
      settings.searchers,
      settings.targets,
    ].map(Object.keys);
    const [first, last] = [ports[0] ?? [0, 0], ports.at(-1) ?? [0, 0]];
    const known = {
      ...{ sensor: "cell", policy: "rbe", pattern: "walk", encounters: 5 },
      ...{ start: first, from: first, towards: first, last_known: first, to: last, around: last },
      ...{ points: [last], ports: [last], along: [first, last], members: searchers },
      ...{ per: "10 min", speed: "10 kn" },
      between: form.properties.type ? [first, last] : searchers,
      ...(form.properties.about && {
        about: targets[0],
        to: Object.keys(settings.commands)[0] ?? searchers[0],
      }),
    };
    const guess = (node) => {
      const { type, minimum, maximum, enum: choices } = this.forms(node)[0];
      if (choices) return choices[0];
      const fallback = { boolean: false, array: [], object: {}, string: first }[type];
      return fallback ?? Math.min(Math.max(maximum === 1 ? 0.5 : 2, minimum ?? 0), maximum ?? 2);
    };
    const isSearcher = !form.properties.type && form.required?.includes("policy");
    const keys = [
      ...(form.required ?? []).filter((key) => key !== "type"),
      ...(isSearcher ? ["start"] : []),
    ];
    // With real units, these have no defaults.
    const needsReal =
      settings.step &&
      (isSearcher ||
        form.properties.pd ||
        (form.properties.depart && !form.properties.leeway && !form.properties.file));
    if (needsReal) keys.push(form.properties.pd ? "per" : "speed");
    // An event without code of its own needs a cause.
    if (form.properties.when && !form.required.includes("type")) keys.push("at");
    return Object.fromEntries(
      keys.map((key) => [
        key,
        Object.hasOwn(known, key) ? known[key] : guess(form.properties[key]),
      ]),
    );
  }
}

/** A value as one line of YAML. */
export function written(value) {
  if (value == null) return "";
  const inner = (it) => written(it) || "null";
  if (Array.isArray(value)) return `[${value.map(inner).join(", ")}]`;
  if (typeof value === "object") {
    const pairs = Object.entries(value).filter(([, it]) => it !== undefined);
    return `{${pairs.map(([key, it]) => `${written(key)}: ${inner(it)}`).join(", ")}}`;
  }
  const isPlain =
    typeof value === "string" &&
    /^\p{L}([\p{L}\d_. -]*[\p{L}\d])?$/u.test(value) &&
    !/^(true|false|null)$/i.test(value);
  return isPlain ? value : JSON.stringify(value);
}
