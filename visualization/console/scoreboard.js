// The scenario's figures, beside those of a pinned baseline.
import { clamp, fill, h, percent, signed } from "#viewer/dom.js";

const LABELS = {
  p_detect: "detected",
  p_intercept: "stopped",
  p_campaign: "campaign",
  time_to_detect: "step seen",
  time_to_detect_hours: "hour seen",
};

/** The scale of a user's own figure isn't known, so it gets three digits. */
function decimals({ name, own, share, figure }) {
  if (share || !own) return !share && name.endsWith("hours") ? 2 : 1;
  const size = Math.abs(figure.value);
  return size > 1e-12 ? clamp(2 - Math.floor(Math.log10(size)), 0, 12) : 1;
}

function shown(row, key = "value") {
  const number = row.figure[key];
  if (number === null) return key === "low" ? "−∞" : "∞";
  return row.share ? percent(number, 1) : signed(number, decimals(row)).replace("+", "");
}

function cell(row, name) {
  if (!row?.figure) return h("td", { class: "number", "data-figure": name }, "–");
  const [low, high] = [shown(row, "low").replace("%", ""), shown(row, "high")];
  const interval =
    (row.figure.low === null || row.figure.low !== row.figure.high) &&
    h("small", {}, `${low}${low.startsWith("−") ? " to " : "–"}${high}`);
  return h("td", { class: "number" }, h("span", { "data-figure": name }, shown(row)), interval);
}

export function showFigures(element, figures, baseline, stale) {
  element.classList.toggle("stale", stale);
  const rows = (figures ?? baseline)?.rows.map(({ name, label, share, own }) => {
    const [now, pinned] = [figures, baseline].map((it) =>
      it?.rows.find((row) => row.name === name),
    );
    const change =
      now?.figure &&
      pinned?.figure &&
      signed((now.figure.value - pinned.figure.value) * (share ? 100 : 1), decimals(now));
    const text = own ? label : LABELS[name];
    return h(
      "tr",
      { "data-row": name },
      h("td", { title: label }, text),
      cell(now, "now"),
      cell(pinned, "baseline"),
      h("td", { class: "number", "data-figure": "change" }, change),
    );
  });
  const headings = ["", "now", "baseline", "change"].map((it, column) =>
    h("th", { class: column ? "number" : null }, it),
  );
  const how =
    figures &&
    ({ exact: "Exact.", ensemble: "From an ensemble of tracks, with 95% intervals." }[
      figures.method
    ] ??
      `${figures.rough ? "A first look: " : ""}${figures.runs} ${figures.method} runs, with 95% intervals.`);
  fill(
    element,
    h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rows ?? [])),
    h(
      "p",
      { class: "hint", title: figures?.reason },
      stale && figures ? "These are from before the last change." : how,
    ),
  );
}
