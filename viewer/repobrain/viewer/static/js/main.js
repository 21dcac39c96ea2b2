import { call } from "./api.js";
import { startAsking, welcome } from "./ask.js";
import { startControls } from "./controls.js";
import { choose } from "./detail.js";
import { byId } from "./dom.js";
import { restyle } from "./graph.js";
import { learnKinds } from "./kinds.js";
import { listProjects, openProject, showLoss, watch } from "./live.js";
import * as scene from "./scene.js";
import { startSearch } from "./search.js";

/** @param {{project: string, focus?: string}} start */
async function show({ project, focus }) {
  try {
    await Promise.all([openProject(project), scene.reset(), choose("")]);
    welcome();
    await scene.showOverview();
    if (focus) await Promise.all([scene.showAround(focus), choose(focus)]);
    await listProjects();
  } catch (error) {
    showLoss(error, () => show({ project, focus }));
  }
}

startControls();
startSearch();
startAsking();
byId("projects").addEventListener("change", ({ target }) =>
  show({ project: /** @type {HTMLSelectElement} */ (target).value }),
);
call("start").then(
  (start) => {
    learnKinds(start.kinds);
    restyle();
    return show(start);
  },
  (error) => showLoss(error, () => location.reload()),
);
watch();
