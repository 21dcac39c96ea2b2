// Noticing when the project changes, or its engine goes away.

import { call, ofProject, scope, ToolError } from "./api.js";
import { refreshDetail } from "./detail.js";
import { byId, fill, withCode } from "./dom.js";
import { knownProjects, showProjects } from "./projects.js";
import * as scene from "./scene.js";
import { reading, refreshSource } from "./source.js";
import { markOld } from "./verdict.js";
import { button, explain, hideState, showState } from "./widgets.js";

const POLL_MILLISECONDS = 500;
const POLLS_PER_LISTING = 6;

/** @type {Project | undefined} */
let project;
let newestSeen = 0;
let lost = "";
let checking = Promise.resolve();

/** @param {string} id */
export async function openProject(id) {
  Object.assign(scope, { project: id, member: "" });
  project = undefined;
  const [opened] = await Promise.all([call("picture_state"), news(0)]);
  if (scope.project !== id) return;
  showProjects(opened);
  take(opened);
}

/** @param {Project} now */
function take(now) {
  project = now;
  const gone = `The folder ${now.path} is gone, so this is the code as last ingested. If it moved, run \`repobrain view\` there.`;
  fill(byId("notice"), now.missing && withCode(gone)).hidden = !now.missing;
}

/** The memories that were said since, with those that they replaced. @param {number} since */
async function news(since) {
  /** @type {{id: string, said_at: number, replaces: string[]}[]} */
  const newest = (await call("picture_news", {}, ofProject())).memories;
  newestSeen = Math.max(since, ...newest.map((memory) => memory.said_at));
  return newest.flatMap(({ id, said_at, replaces }) => (said_at > since ? [id, ...replaces] : []));
}

/** @param {boolean} [passive] */
export async function listProjects(passive) {
  const known = await knownProjects(passive);
  if (project) showProjects(project, known);
}

/** @param {boolean} passive */
async function check(passive) {
  const before = project;
  if (!before) return;
  try {
    const isChange = scene.current().view === "change";
    const working = isChange || Boolean(reading.id || document.querySelector("#detail .source"));
    // An engine that has started anew watches no checkout.
    const input = { working: working || !before.work, follow: Boolean(lost) };
    const now = await call("picture_state", input, { passive, ...ofProject() });
    if (project !== before) return;
    // The files' last known state is kept, or a save just after a source opens would be missed.
    take({ ...now, work: now.work || before.work });
    const isSaved = working && now.work !== before.work;
    // My change brings the graph up to date itself, which is then no news to it.
    if (!lost && !isSaved && (isChange || now.revision === before.revision)) return;
    if (lost) hideState();
    lost = "";
    markOld(isChange);
    if (isChange && !scene.content().nodes.length) showState("Checking your files", "");
    await scene.refresh(await news(newestSeen));
    markOld(false);
    await Promise.all([refreshDetail(), refreshSource()]);
  } catch (error) {
    markOld(true);
    if (lost !== explain(error)) showLoss(error, () => catchUp());
    lost = explain(error);
  }
}

/** Shows what has changed, without waiting for the next poll. */
export function catchUp(passive = false) {
  checking = checking.then(() => check(passive));
  return checking;
}

/** @param {unknown} error @param {() => unknown} retry */
export function showLoss(error, retry) {
  const kind = error instanceof ToolError ? error.kind : "";
  const title = kind === "EngineError" ? "Lost the engine" : "Cannot read the graph";
  const text = kind === "EngineError" ? "Start the engine" : "Try again";
  showState(title, explain(error), kind !== "Closed" && button(text, retry, "primary"));
}

export async function watch() {
  for (let poll = 1; ; poll++) {
    await new Promise((resume) => setTimeout(resume, POLL_MILLISECONDS));
    if (document.hidden) continue;
    await catchUp(true);
    // The next poll reports a failure.
    if (poll % POLLS_PER_LISTING === 0 && !lost) await listProjects(true).catch(() => {});
  }
}
