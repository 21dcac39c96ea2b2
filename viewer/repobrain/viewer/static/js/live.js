// Which project is shown, and noticing when it changes or its engine goes away.

import { call, scope, ToolError } from "./api.js";
import { refreshDetail } from "./detail.js";
import { byId, fill, h } from "./dom.js";
import * as scene from "./scene.js";
import { explain, hideState, showState } from "./widgets.js";

const POLL_MILLISECONDS = 500;

/** @type {Project | undefined} */
let project;
let newestSeen = 0;
let lost = "";

/** @param {string} id */
export async function openProject(id) {
  scope.project = id;
  project = undefined;
  const opened = /** @type {Project} */ (await call("picture_state"));
  await newMemories(0);
  if (scope.project !== id) return;
  project = opened;
  fill(byId("projects"), h("option", { value: id }, opened.name));
}

/** @param {number} since */
async function newMemories(since) {
  /** @type {{id: string, said_at: number}[]} */
  const newest = (await call("picture_news")).memories;
  newestSeen = Math.max(since, ...newest.map((memory) => memory.said_at));
  return newest.filter((memory) => memory.said_at > since).map((memory) => memory.id);
}

export async function listProjects() {
  /** @type {Project[]} */
  const known = (await call("repos")).repos;
  const all = project && !known.some(({ id }) => id === project?.id) ? [project, ...known] : known;
  const options = all.map(({ id, name, path }) => {
    const isUnique = all.filter((other) => other.name === name).length === 1;
    const selected = id === scope.project ? "" : null;
    return h("option", { value: id, selected }, isUnique ? name : `${name} (${path})`);
  });
  fill(byId("projects"), options);
}

/** @param {boolean} passive */
async function check(passive) {
  const before = project;
  if (!before) return;
  try {
    const now = /** @type {Project} */ (await call("picture_state", {}, { passive }));
    if (project !== before || (now.revision === before.revision && !lost)) return;
    if (lost) hideState();
    [project, lost] = [now, ""];
    await scene.refresh(await newMemories(newestSeen));
    await Promise.all([refreshDetail(), listProjects()]);
  } catch (error) {
    if (lost !== explain(error)) showLoss(error, () => check(false));
    lost = explain(error);
  }
}

/** @param {unknown} error @param {() => unknown} retry */
export function showLoss(error, retry) {
  const kind = error instanceof ToolError ? error.kind : "";
  const title = kind === "EngineError" ? "Lost the engine" : "Cannot read the graph";
  const text = kind === "EngineError" ? "Start the engine" : "Try again";
  const button = kind !== "Closed" && h("button.primary", { type: "button", onclick: retry }, text);
  showState(title, explain(error), button);
}

export async function watch() {
  for (;;) {
    await new Promise((resume) => setTimeout(resume, POLL_MILLISECONDS));
    if (!document.hidden) await check(true);
  }
}
