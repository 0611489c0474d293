// The what-if console: a form and figures beside the viewer.
import { Fork } from "#console/fork.js";
import { Form } from "#console/form.js";
import { Handles } from "#console/handles.js";
import { Schema } from "#console/schema.js";
import { showFigures } from "#console/scoreboard.js";
import { Session } from "#console/session.js";
import { button, download, embedded, h, select } from "#viewer/dom.js";
import { Viewer } from "#viewer/viewer.js";

const { scenarios, first, schema } = embedded("data");
const session = new Session();
const viewer = new Viewer();
const edit = (edits) => session.edit(edits);
const form = new Form(new Schema(schema), edit);
const handles = new Handles(viewer, edit);
const fork = new Fork(viewer, form.schema, {
  play: (step, report) => session.fork(step, report),
  drop: () => session.showEpisodes(session.episodes[0]),
  keep: () => {
    let name = "injected report";
    for (let number = 2; name in session.state.settings.reports; number++)
      name = `injected report ${number}`;
    edit(
      Object.entries(session.injected).map(([key, text]) => ({
        path: ["reports", name, key],
        text,
      })),
    );
  },
});

function option(name, placeholder, title) {
  const onchange = () =>
    session.set({ [name]: input.value.trim() || (name === "seed" ? 0 : null) });
  const input = h("input", { type: "text", inputmode: "numeric", name, placeholder, onchange });
  return { input, element: h("label", { class: "option", title }, name, input) };
}

function pick(name) {
  if (!session.history.length || confirm("Leave this scenario? Your changes to it will be lost."))
    session.open(name);
  else picker.selectedIndex = scenarios.indexOf(session.name);
}

const picker = select(
  scenarios.map((it) => [it, it]),
  first,
  pick,
  { "aria-label": "Scenario" },
);
const description = h("p");
const seed = option("seed", "0", "It fixes the episode, and any sampled figure");
const runs = option("runs", "default", "How many, unless the method is exact or ensemble");
const undo = button("Undo", () => session.undo(), { disabled: true });
let downloaded = null;
function saveYaml() {
  downloaded = session.state;
  download(`${session.name.replace(/\.ya?ml$/i, "")}-edited.yaml`, new Blob([downloaded.yaml]));
}
const save = button("Download YAML", () => session.whenSettled(saveYaml), { disabled: true });
const scoreboard = h("div", { class: "scoreboard", "aria-live": "polite" });
const pin = button("Pin as baseline", () => session.pin());
const back = button("Back to baseline", () => session.backToBaseline());
const [task, bar] = [h("span"), h("progress")];
const working = h(
  "div",
  { class: "working" },
  task,
  bar,
  button("Cancel", () => session.cancel()),
);
const resume = button("Work it out", () => edit([]), { hidden: true });
const error = h("p", { class: "error", role: "alert", hidden: true });

const cautions = h("div", { class: "cautions" });
const results = h(
  "div",
  { class: "results" },
  scoreboard,
  h("div", { class: "actions" }, pin, back, h("div", { class: "status" }, working, resume)),
  error,
  cautions,
);
viewer.timeline.element.append(fork.element);
document.body.append(
  h(
    "header",
    {},
    h("h1", {}, "What if"),
    picker,
    description,
    h("div", { class: "actions" }, seed.element, runs.element, undo, save),
  ),
  h(
    "main",
    { class: "console" },
    h("aside", { class: "editor" }, results, form.element),
    viewer.element,
  ),
);

session.addEventListener("scenario", () => {
  const { data, settings } = session.state;
  form.show(data, settings);
  cautions.replaceChildren(...session.state.cautions.map((it) => h("p", {}, `Note: ${it}.`)));
  picker.selectedIndex = scenarios.indexOf(session.name);
  description.textContent = description.title = settings.description;
  if (session.error) [seed.input.value, runs.input.value] = [session.seed, session.runs ?? ""];
  [undo.disabled, save.disabled] = [!session.history.length, false];
  if (session.error && session.episodes.length) handles.show(settings, session.episodes[0]);
});

session.addEventListener("figures", () => {
  const { figures, baseline, stale } = session;
  showFigures(scoreboard, figures, baseline?.figures, stale);
  pin.disabled = !session.settled || figures === baseline?.figures;
  back.disabled = session.isAtBaseline;
});

session.addEventListener("episodes", () => {
  viewer.element.classList.toggle("empty", !session.episodes.length);
  if (!session.episodes.length) return;
  viewer.show(session.episodes, ["As it was", "With the report"]);
  handles.show(session.state.settings, session.episodes[0]);
  if (session.episodes.length === 1) fork.show(session.episodes[0]);
});

session.addEventListener("status", () => {
  const { progress } = session;
  working.hidden = !progress;
  resume.hidden = Boolean(progress) || !session.isUnfinished;
  Object.assign(error, { hidden: !session.error, textContent: session.error });
  if (!progress) return;
  task.textContent = progress.task;
  if (progress.total) Object.assign(bar, { max: progress.total, value: progress.done });
  else bar.removeAttribute("value");
});

// Nothing is saved unless it is downloaded.
window.addEventListener(
  "beforeunload",
  (event) => session.history.length && session.state !== downloaded && event.preventDefault(),
);
session.open(first);
