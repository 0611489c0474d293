// What the timeline marks, in words.
import { percent } from "#viewer/dom.js";
import { MARKS } from "#viewer/marks.js";

export function claimOf({ says, topic, about, claim }, gauge) {
  if (!topic) return `${about}'s ${says.replaceAll("_", " ")} is ${claim}`;
  if (topic === "position") return `${about} is near ${gauge.place(claim)}`;
  return topic === "departure"
    ? `${about} leaves at ${gauge.clock(gauge.seconds ? claim - 1 : claim)}`
    : `${about} is bound for ${claim}`;
}

/** Contacts that one agent made in steps that follow each other are one mark. */
function contactRuns(contacts) {
  const runs = [];
  for (const { step, by, subject } of contacts) {
    const run = runs.findLast(
      (it) => it.by === by && it.subject === subject && it.until >= step - 1,
    );
    if (run) run.until = step;
    else runs.push({ step, until: step, by, subject });
  }
  return runs;
}

function eventText({ kind, target, searchers, cell, exactly }, gauge) {
  const who = searchers.join(" and ");
  const place = gauge.place((gauge.lattice && exactly?.slice(1)) || cell);
  if (kind === "false_alarm") return `${who} has a false alarm at ${place}`;
  if (kind === "inspected") return `${who} inspects ${target}, a decoy`;
  if (kind === "arrived") return `${target} arrives at ${place}`;
  return `${who} ${kind === "detected" ? "detects" : "intercepts"} ${target} at ${place}`;
}

/** Each has a lane, a mark, its first step, perhaps a last, and a sentence. */
export function happeningsIn(pane) {
  const { episode, sees } = pane;
  const marked = (lane, mark, step, text, until = step) => ({
    lane,
    mark: MARKS[mark],
    step,
    until,
    text,
  });
  const ordering = new Set(
    episode.messages.filter((it) => it.kind === "order").map((it) => it.sender),
  );
  return [
    ...episode.reports
      .filter((it) => sees(it.to))
      .map((it) =>
        marked(
          "reports",
          "report",
          it.step,
          `${it.to} is told that ${claimOf(it, episode.gauge)}, and trusts it at ${percent(it.trust)}`,
        ),
      ),
    ...episode.agents
      .filter((it) => it.steers && !ordering.has(it.name) && sees(it.name) && episode.steps)
      .map((it) =>
        marked("orders", "order", 1, `${it.name} chooses its members' moves`, episode.steps),
      ),
    ...episode.messages
      .filter((it) => it.news && it.due <= episode.steps && sees(it.sender))
      .map((it) =>
        marked("orders", "order", it.due, `${it.sender} orders ${it.receiver}: ${it.news}`),
      ),
    ...episode.events
      .filter((it) => it.kind === "alert" && sees(it.searchers[0]))
      .map((it) =>
        marked(
          "alerts",
          "alert",
          it.step,
          `${it.searchers[0]} raises an alert for ${it.target}: ${it.note}`,
        ),
      ),
    ...contactRuns(episode.contacts.filter((it) => sees(it.by))).map((it) =>
      marked("contacts", "contact", it.step, `${it.by} has a contact like ${it.subject}`, it.until),
    ),
    ...episode.events
      .filter((it) => it.kind === "event" && pane.viewer.truth)
      .map((it) => marked("events", "event", it.step, `The event “${it.note}” happens`)),
    ...pane
      .eventsBy(episode.steps)
      .map((it) => marked("events", it.kind, it.step, eventText(it, episode.gauge))),
  ];
}
