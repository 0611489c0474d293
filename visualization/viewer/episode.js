// A packed record, and the questions that the viewer asks of it.
import { palette } from "#viewer/dom.js";
import { Gauge } from "#viewer/gauge.js";

async function unsqueezed(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let k = 0; k < bytes.length; k++) bytes[k] = letters.charCodeAt(k);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

export class Episode {
  static async unpack(data) {
    const [terrain, shades] = await Promise.all([data.terrain, data.shades].map(unsqueezed));
    return new Episode({ ...data, terrain, shades });
  }

  constructor(data) {
    Object.assign(this, data);
    this.gauge = new Gauge(this.units, this.size);
    this.isLine = this.size.includes(1);
    this.along = this.size[0] === 1 ? 1 : 0;
    this.blocks = this.size.map((length) => Math.ceil(length / this.block));
    this.named = new Map(this.agents.map((agent) => [agent.name, agent]));
    this.holders = this.agents.filter((it) => this.beliefsOf(it.name).length);
    this.choicesOf = Map.groupBy(this.choices, (choice) => choice.agent);
    this.thinkers = this.agents.filter(
      (it) => this.holders.includes(it) || this.choicesOf.has(it.name),
    );
    this.destinations = [...new Set(this.beliefs.flatMap((belief) => belief.ports))].sort();
  }

  beliefsOf(holder, subject) {
    return this.beliefs.filter(
      (it) => it.holder === holder && it.subject === (subject ?? it.subject),
    );
  }

  portColour(name) {
    return palette.ports[this.destinations.indexOf(name) % palette.ports.length];
  }

  /** The latest frame that was recorded by a step. */
  frameAt(step) {
    return Math.max(
      this.frames.findLastIndex((it) => it <= step),
      0,
    );
  }

  /** The chance of each block of cells, column by column, summed over these beliefs. */
  density(beliefs, frame) {
    const values = new Float32Array(this.blocks[0] * this.blocks[1]);
    let total = 0;
    for (const belief of beliefs) {
      const [start, west, south, width, height, peak, sum] = belief.boxes[frame];
      total += sum;
      for (let x = 0; x < width; x++) {
        for (let y = 0; y < height; y++) {
          const shade = this.shades[start + x * height + y] / this.levels;
          values[(west + x) * this.blocks[1] + south + y] += peak * shade * shade;
        }
      }
    }
    return { values, total, peak: values.reduce((one, other) => Math.max(one, other), 0) };
  }

  /** An event may add an agent late, or take it out. */
  isPresent({ joined, track }, step) {
    return step >= joined && (!track.length || step < track.length);
  }

  /** Between steps, an agent is part of the way along its move. Null if it has no place yet. */
  positionOf(agent, time) {
    const { track } = agent;
    if (time < agent.joined) return null;
    if (!track.length) return agent.at;
    if (agent.jumps) return track[Math.min(Math.ceil(time), track.length - 1)];
    const path = this.#pathOf(agent);
    const next = path.findIndex(([when]) => when >= time);
    if (next <= 0) return path.at(next).slice(1);
    const [[before, ...from], [after, ...to]] = path.slice(next - 1, next + 1);
    return from.map(
      (value, axis) => value + ((to[axis] - value) * (time - before)) / (after - before),
    );
  }

  /** Where an agent has been by a time, with every turn. */
  wakeOf(agent, time) {
    const earlier = this.#pathOf(agent).filter(([when]) => when <= time);
    return [...earlier.map((it) => it.slice(1)), this.positionOf(agent, time)];
  }

  #pathOf(agent) {
    agent.path ??= [...agent.track.map((at, step) => [step, ...at]), ...agent.turns]
      .filter(([when]) => when >= agent.joined)
      .sort((one, other) => one[0] - other[0]);
    return agent.path;
  }

  choiceAt(name, step) {
    return this.choicesOf.get(name)?.findLast((choice) => choice.step <= step);
  }

  /** The goals that an agent has in mind for the steps after this one. */
  planAt(name, step) {
    const made = this.choicesOf.get(name)?.findLast((it) => it.step <= step && it.plan);
    return made ? made.plan.slice(step - made.step) : [];
  }

  terrainAt([x, y]) {
    const inside = x >= 0 && y >= 0 && x < this.size[0] && y < this.size[1];
    return inside ? this.terrain[x * this.size[1] + y] : undefined;
  }
}
