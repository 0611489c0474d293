// Injecting a report at the step on show, to compare the two futures.
import { written } from "#console/schema.js";
import { button, fill, h, select } from "#viewer/dom.js";

const TOPICS = ["destination", "position", "departure"];

export class Fork {
  element = h("details", { class: "fork" });
  #report = {};

  /** `actions` has `play`, which takes a step and a report; `keep`; and `drop`. */
  constructor(viewer, schema, actions) {
    // A source that needs parameters is added in the form, which has controls for them.
    const sources = [...schema.parts("source")]
      .filter(([name, form]) => !TOPICS.includes(name) && form.required.length === 1)
      .map(([name]) => name);
    Object.assign(this, { viewer, actions, sources });
    this.summary = h("summary");
    viewer.addEventListener("draw", () => this.#update());
    this.element.addEventListener("toggle", () => this.element.open && viewer.seek(viewer.step));
  }

  show(episode) {
    const report = this.#report;
    const holders = episode.holders.map((it) => it.name);
    if (!holders.includes(report.to))
      report.to = holders.find((it) => episode.named.get(it).kind === "node") ?? holders[0];
    const beliefs = episode.beliefsOf(report.to);
    const belief = beliefs.find((it) => it.subject === report.about) ?? beliefs[0];
    this.element.hidden = !belief;
    if (!belief) return;
    const aboutTarget = episode.named.get(belief.subject).kind === "target";
    const topics = [
      ...(aboutTarget && belief.ports.length ? TOPICS : ["position"]),
      ...this.sources,
    ];
    Object.assign(report, {
      about: belief.subject,
      says: topics.includes(report.says) ? report.says : topics[0],
    });

    const choice = (key, names) => {
      const choose = (value) => {
        report[key] = value;
        this.show(episode);
        this.element.querySelector(`[name=${key}]`).focus();
      };
      return select(
        names.map((it) => [it, it]),
        report[key],
        choose,
        { name: key },
      );
    };
    const departure = episode.gauge.seconds ? "a time such as 2 h" : "a step";
    const example = { destination: belief.ports[0], position: "[x, y]", departure }[report.says];
    const claim = h("input", {
      type: "text",
      name: "claim",
      placeholder: example ? `the truth, or ${example}` : "what it observes",
      disabled: !example,
    });
    const trust = h("input", { type: "text", name: "trust", value: "0.9" });
    const onsubmit = (event) => {
      event.preventDefault();
      const keys = {
        to: written(report.to),
        about: written(report.about),
        says: written(report.says),
        trust: trust.value,
      };
      this.actions.play(
        this.viewer.step,
        claim.value.trim() ? { ...keys, claim: claim.value } : keys,
      );
    };
    const labelled = (text, input) => h("label", {}, h("small", {}, text), input);
    this.play = h("button", { class: "primary" }, "Fork");
    this.after = h(
      "span",
      { class: "after" },
      button("Keep the report", this.actions.keep, { title: "Add it to the scenario" }),
      button("Drop the fork", this.actions.drop),
    );
    const fields = [
      labelled("tell", choice("to", holders)),
      labelled(
        "about",
        choice(
          "about",
          beliefs.map((it) => it.subject),
        ),
      ),
      labelled("its", choice("says", topics)),
      labelled("saying", claim),
      labelled("trusted at", trust),
    ];
    fill(this.element, this.summary, h("form", { onsubmit }, fields, this.play, this.after));
    this.#update();
  }

  #update() {
    const { step, episodes } = this.viewer;
    if (!this.play) return;
    this.play.disabled = step >= episodes[0].steps;
    this.after.hidden = episodes.length < 2;
    this.summary.textContent = this.play.disabled
      ? "What if a report came in? Go back to before the end."
      : `What if a report came in after step ${step}?`;
  }
}
