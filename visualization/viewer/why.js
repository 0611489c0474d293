// Why here? What an agent believed at first and now, what moved it, and what it weighed.
import { chip, h, percent, signed } from "#viewer/dom.js";
import { claimOf } from "#viewer/happenings.js";

const MOST_EVIDENCE = 4;
const MOST_MOVES = 5;
const COMPASS = [
  "east",
  "north-east",
  "north",
  "north-west",
  "west",
  "south-west",
  "south",
  "south-east",
];

export function why(pane, step) {
  const { episode, holder, beliefs } = pane;
  if (!holder)
    return [
      h("h2", {}, "Why here?"),
      h("p", { class: "hint" }, "Choose an agent above the map, or click one on it."),
    ];
  const isPresent = episode.isPresent(holder, step);
  const choice = isPresent ? episode.choiceAt(holder.name, step) : null;
  const absence =
    step < holder.joined
      ? `It joins after ${episode.gauge.clock(holder.joined)}.`
      : `It left after ${episode.gauge.clock(holder.track.length - 1)}.`;
  return [
    h("h2", {}, "Why here?"),
    h(
      "p",
      { class: "who" },
      chip(holder.colour),
      h("strong", {}, holder.name),
      ` ${holder.policy ?? holder.kind}`,
    ),
    !isPresent && h("p", { class: "decision" }, absence),
    choice && decision(episode, holder, choice),
    beliefs.slice(0, 4).map((belief) => odds(episode, belief, step, beliefs.length > 1)),
    beliefs.length > 0 && evidence(pane, step),
    choice?.scores.length > 0 && moves(episode, holder, choice),
  ];
}

function decision({ gauge }, holder, { step, reason, goal, fuel, duty }) {
  const facts = [
    `At ${gauge.clock(step)}: ${reason || "staying"}${goal ? `, ${gauge.place(goal)}` : ""}.`,
    duty?.ports.length && `Its duty is ${duty.ports.join(" and ")}.`,
    duty?.sector && "It has the sector that is outlined.",
    fuel !== null &&
      `Fuel for ${gauge.seconds ? gauge.clock(fuel) : `${fuel} of ${holder.endurance} steps`}.`,
  ];
  return h("p", { class: "decision" }, facts.filter(Boolean).join(" "));
}

const bar = (share, colour) =>
  h("td", { class: "bar" }, h("i", { style: `width: ${100 * share}%; background: ${colour}` }));
const number = (text) => h("td", { class: "number" }, text);

function table(name, headings, rows) {
  const head = h(
    "tr",
    {},
    headings.map((text, column) => h("th", { class: column ? "number" : null }, text)),
  );
  return h("table", { "data-table": name }, h("thead", {}, head), h("tbody", {}, rows));
}

function odds(episode, belief, step, namesSubject) {
  const [first, frame] = [belief.odds.findIndex((it) => it.some(Boolean)), episode.frameAt(step)];
  const [prior, now] = [belief.odds[first], belief.odds[frame]];
  const isPresent = episode.isPresent(episode.named.get(belief.holder), step);
  if (!prior || frame < first || !(isPresent || now.some(Boolean))) return null;
  const rows = belief.ports.map((port, k) =>
    h(
      "tr",
      {},
      h("td", {}, port),
      number(percent(prior[k])),
      number(percent(now[k])),
      bar(now[k], episode.portColour(port)),
    ),
  );
  return table(
    "odds",
    [namesSubject ? `${belief.subject} is bound for` : "bound for", "at first", "now", ""],
    rows,
  );
}

/** One source's looks of one kind are taken together. */
function summed(pieces) {
  const odds = new Map();
  for (const [port, change] of pieces.flatMap((it) => Object.entries(it.odds)))
    odds.set(port, (odds.get(port) ?? 0) + change);
  const steps = pieces.map((it) => it.made).sort((one, other) => one - other);
  const moved = 1 - pieces.reduce((left, it) => left * (1 - it.moved), 1);
  return { ...pieces[0], first: steps[0], last: steps.at(-1), count: steps.length, moved, odds };
}

function sentence(episode, { source, kind, subject, step, first, last, count }) {
  const report = kind === "report" && episode.reports.find((it) => it.name === source);
  if (report)
    return `${source}, heard at ${episode.gauge.clock(step)}: ${claimOf(report, episode.gauge)}`;
  const saw = {
    miss: `saw nothing of ${subject}`,
    contact: `had a contact like ${subject}`,
    found: "came upon a vessel",
    report: `told of ${subject}`,
  };
  const { gauge } = episode;
  const when =
    first === last ? `at ${gauge.clock(first)}` : `in ${count} looks, ${gauge.span(first, last)}`;
  return `${source} ${saw[kind]} ${when}`;
}

function evidence({ episode, holder, subject }, step) {
  if (!episode.explained)
    return h("p", { class: "hint" }, "With so many agents, what moved its belief wasn't recorded.");
  const held = episode.influences.filter(
    (it) => it.holder === holder.name && it.step <= step && it.subject === (subject ?? it.subject),
  );
  const groups = [
    ...Map.groupBy(held, (it) => JSON.stringify([it.source, it.kind, it.subject])).values(),
  ].map(summed);
  const top = groups
    .filter((it) => it.moved >= 0.005)
    .sort((one, other) => other.moved - one.moved);
  if (!top.length) return h("p", { class: "hint" }, "No evidence has moved its belief yet.");
  const rows = top.slice(0, MOST_EVIDENCE).map((it) => {
    const changes = [...it.odds].filter(([, change]) => Math.abs(change) >= 0.005);
    const detail = changes.map(([port, change]) => `${port} ${signed(100 * change)}`).join(", ");
    return h(
      "tr",
      {},
      h("td", {}, sentence(episode, it), detail && h("small", {}, `${detail} points`)),
      number(percent(it.moved)),
    );
  });
  return table("evidence", ["what moved it most", "moved"], rows);
}

function moves(episode, holder, { step, goal, scores }) {
  const [x, y] = episode.positionOf(holder, step - 1).map(Math.round);
  const [best, least] = [scores[0][2], Math.min(0, scores.at(-1)[2])];
  const taken = (cell) => cell[0] === goal?.[0] && cell[1] === goal?.[1];
  const way = ([toX, toY]) =>
    toX === x && toY === y
      ? "stay"
      : COMPASS.at(Math.round((4 * Math.atan2(toY - y, toX - x)) / Math.PI));
  const rows = scores
    .filter((it, rank) => rank < MOST_MOVES || taken(it))
    .map((it) =>
      h(
        "tr",
        { class: taken(it) ? "taken" : null },
        h(
          "td",
          {},
          `${episode.gauge.lattice && !holder.jumps ? `${(Math.hypot(it[0] - x, it[1] - y) * episode.gauge.miles).toFixed(1)} nmi` : episode.gauge.place(it.slice(0, 2))} ${holder.jumps ? "" : way(it)}`,
        ),
        number(it[2].toPrecision(3)),
        bar((it[2] - least) / (best - least || 1), holder.colour),
      ),
    );
  return table("moves", ["moves it weighed", "score", ""], rows);
}
