// The control for one plain key.
import { written } from "#console/schema.js";
import { h, select } from "#viewer/dom.js";

/** `set` takes the new value as YAML, or null to go back to the default. */
export function control(forms, { id, value, given, inherited, set }) {
  const [only] = forms.length === 1 ? forms : [];
  const choices = only?.enum ?? (only?.type === "boolean" ? [true, false] : null);
  if (only?.type === "boolean" && value != null) {
    return h("input", {
      id,
      type: "checkbox",
      checked: value,
      onchange: (event) => set(String(event.target.checked)),
    });
  }
  if (choices) {
    const options = choices.map((it) => [written(it), String(it)]);
    if (value == null || inherited !== undefined)
      options.unshift([null, written(inherited) || "default"]);
    return select(options, value == null ? null : written(value), set, { id });
  }
  const isProse = only?.type === "string";
  const text = (it) => (isProse ? (it ?? "") : written(it));
  const field = h("input", {
    ...{ id, type: "text", spellcheck: "false", autocomplete: "off" },
    value: given ? text(value) : "",
    placeholder: text(inherited ?? (given ? null : value)),
    onchange: () =>
      set(field.value.trim() ? (isProse ? JSON.stringify(field.value) : field.value) : null),
  });
  if (only?.type !== "number" || only.maximum !== 1) return field;
  const slider = h("input", {
    ...{
      id: `${id} slider`,
      type: "range",
      min: only.minimum ?? 0.01,
      max: 1,
      step: 0.01,
      value: value ?? inherited ?? 0,
    },
    "aria-label": "The same, as a slider",
    oninput: () => Object.assign(field, { value: slider.value }),
    onchange: () => set(slider.value),
  });
  return h("span", { class: "share" }, slider, field);
}
