// The scenario's figures, beside those of a pinned baseline.
import { fill, h, percent, signed } from "#viewer/dom.js";

const LABELS = {
  p_detect: "detected",
  p_intercept: "stopped",
  p_campaign: "campaign",
  time_to_detect: "step seen",
  time_to_detect_hours: "hour seen",
};

const shown = (row, key = "value") =>
  row.share
    ? percent(row.figure[key], 1)
    : row.figure[key].toFixed(row.name.endsWith("hours") ? 2 : 1);

function cell(row, name) {
  if (!row?.figure) return h("td", { class: "number", "data-figure": name }, "–");
  const interval =
    row.figure.low !== row.figure.high &&
    h("small", {}, `${shown(row, "low")}–${shown(row, "high")}`.replace("%", ""));
  return h("td", { class: "number" }, h("span", { "data-figure": name }, shown(row)), interval);
}

export function showFigures(element, figures, baseline, stale) {
  element.classList.toggle("stale", stale);
  const rows = (figures ?? baseline)?.rows.map(({ name, label, share }) => {
    const [now, pinned] = [figures, baseline].map((it) =>
      it?.rows.find((row) => row.name === name),
    );
    const change =
      now?.figure &&
      pinned?.figure &&
      signed(
        (now.figure.value - pinned.figure.value) * (share ? 100 : 1),
        name.endsWith("hours") ? 2 : 1,
      );
    const text = LABELS[name];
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
