// The page that replays one record.
import { embedded, h } from "#viewer/dom.js";
import { Episode } from "#viewer/episode.js";
import { Viewer } from "#viewer/viewer.js";

const episode = await Episode.unpack(embedded("data"));
const viewer = new Viewer();
const which = `seed ${episode.seed}${episode.run ? `, run ${episode.run}` : ""}${episode.encounters ? `, the last of ${episode.encounters} encounters` : ""}`;
const heading = h(
  "header",
  {},
  h("h1", {}, episode.name),
  h("p", {}, `${which}. ${episode.description}`),
);
document.body.append(heading, viewer.element);
viewer.show([episode]);
