import { arriveAt, asOneStep, placeInAddress, startAddress } from "./address.js";
import { call } from "./api.js";
import { resumeConversation, startAsking } from "./ask.js";
import { startColouring } from "./colouring.js";
import { startControls } from "./controls.js";
import { choose } from "./detail.js";
import { clearFilters } from "./filters.js";
import { startIntroduction } from "./introduction.js";
import { startKeys } from "./keys.js";
import { learnKinds } from "./kinds.js";
import { listProjects, openProject, showLoss, watch } from "./live.js";
import { preferences } from "./preferences.js";
import { knownProjects, startSwitcher } from "./projects.js";
import * as scene from "./scene.js";
import { clearSearch, startSearch } from "./search.js";
import { closeSource, startSource } from "./source.js";
import { startSummary } from "./summary.js";
import { applyTheme } from "./theme.js";
import { startTimeline } from "./timeline.js";
import { startViews } from "./views.js";
import { toast } from "./widgets.js";

/** @param {string} project @param {Record<string, string>} place */
async function show(project, place) {
  try {
    await asOneStep(async () => {
      clearSearch();
      clearFilters();
      closeSource();
      const opening = [openProject(project), scene.reset(), choose("")];
      await Promise.all([...opening, resumeConversation(), scene.showMap()]);
      if (place.view) await arriveAt(place);
    });
    await listProjects();
  } catch (error) {
    showLoss(error, () => show(project, place));
  }
}

/** @param {string} [node] @param {number} [line] @returns {Record<string, string>} */
function placeOf(node, line) {
  if (!node) return {};
  if (node.startsWith("folder:")) return { view: "map", at: node.slice("folder:".length) };
  return { view: "around", at: node, node, ...(line && { source: node, line: String(line) }) };
}

async function start() {
  const { kinds, project, focus, shown, ...rest } = await call("start");
  Object.assign(preferences, rest.preferences);
  learnKinds(kinds);
  applyTheme();
  const place = placeInAddress();
  if (place.project) return show(place.project, place);
  const isOther = shown && shown !== project;
  const left = isOther && (await knownProjects()).find(({ id }) => id === shown);
  if (left) toast(`Showing ${left.name}, where you left off.`);
  await (left ? show(left.id, {}) : show(project, placeOf(focus)));
}

for (const begin of [startControls, startKeys, startViews, startSummary, startColouring]) begin();
for (const begin of [startTimeline, startSource, startSearch, startAsking, startIntroduction]) {
  begin();
}
startSwitcher((project, node, line) =>
  Promise.allSettled([show(project, placeOf(node, line)), call("switch", {}, { project })]),
);
startAddress(show);
start().catch((error) => showLoss(error, () => location.reload()));
watch();
