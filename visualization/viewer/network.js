// Links, and the messages that are on them.
import { palette } from "#viewer/dom.js";
import { MARKS, stamp } from "#viewer/marks.js";
import { line } from "#viewer/pen.js";

const LANE = 5;

/** Where each agent in view is. Nodes that have no place stand in a row above the map. */
export function placesOf(scene) {
  const { episode, view, time } = scene;
  const { left, right, top } = view.frame;
  const unplaced = scene.agents.filter((it) => it.kind === "node" && !it.at);
  const places = new Map();
  for (const agent of scene.agents) {
    const position = episode.positionOf(agent, time);
    const share = (unplaced.indexOf(agent) + 1) / (unplaced.length + 1);
    if (share) places.set(agent, [left + share * (right - left), top - 14]);
    else if (position && scene.holds(view.toScreen(position)))
      places.set(agent, view.toScreen(position));
  }
  return places;
}

function isUp({ episode, step }, { ends, range, outages }) {
  if (outages.some(([first, last]) => first <= step && step <= last)) return false;
  if (!range) return true;
  const [one, other] = ends.map((name) =>
    episode.positionOf(episode.named.get(name), Math.max(step - 1, 0)),
  );
  return !one || !other || Math.hypot(one[0] - other[0], one[1] - other[1]) <= range + 0.01;
}

export function paintNetwork(scene, places) {
  const { context, episode, time } = scene;
  const placeOf = (name) => places.get(episode.named.get(name));
  const isPresent = (name, step) => episode.isPresent(episode.named.get(name), step);
  for (const link of episode.links) {
    const ends = link.ends.map(placeOf);
    const up = isUp(scene, link);
    if (ends.every(Boolean) && link.ends.every((name) => isPresent(name, scene.step)))
      line(context, ends, palette.muted, {
        width: 1,
        alpha: up ? 0.5 : 0.35,
        dash: up ? [] : [2, 6],
      });
  }
  const underWay = episode.messages.filter((it) => time > it.sent - 0.5 && time < it.due + 0.5);
  for (const message of underWay.sort(
    (one, other) => (other.kind === "miss") - (one.kind === "miss"),
  )) {
    const [from, to] = [message.sender, message.receiver].map(placeOf);
    if (!from || !to || !isPresent(message.receiver, message.sent)) continue;
    const share = (time - message.sent + 0.5) / (message.due - message.sent + 1);
    const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
    const aside = LANE / (Math.hypot(dx, dy) || 1);
    const gone = message.lost && share >= 0.5;
    const along = gone ? 0.5 : share;
    const mark = gone ? MARKS.lost : (MARKS[message.kind] ?? MARKS.detected);
    context.save();
    context.translate(from[0] + along * dx - aside * dy, from[1] + along * dy + aside * dx);
    if (mark === MARKS.order) context.rotate(Math.atan2(dy, dx));
    stamp(context, mark, [0, 0], mark === MARKS.miss ? 1.1 : 0.75);
    context.restore();
  }
}
