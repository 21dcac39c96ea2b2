// Where one is, kept in the address, so that Reload, Back and Forward work.

import { scope } from "./api.js";
import { choose } from "./detail.js";
import * as scene from "./scene.js";
import { closeSource, reading, showSource } from "./source.js";
import { VIEWS } from "./views.js";

/** @typedef {Record<string, string>} Place */

/** Scenes that no tool gives again, such as an answer's. @type {scene.Scene[]} */
const visited = [];
let isMoving = false;

/** @returns {Place} */
export const placeInAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** @returns {Place} */
function here() {
  const { view, tool, input } = scene.current();
  const place = {
    project: scope.project,
    member: scope.member,
    view: view ?? (tool ? "around" : "answer"),
    at: input?.folder ?? input?.id,
    node: scene.selection.id,
    source: reading.id,
    line: reading.id && String(reading.line),
  };
  return Object.fromEntries(Object.entries(place).filter(([, value]) => value && value !== "."));
}

/** Another picture, or a file that opens or closes, is a step. Another node or line is not. */
function write() {
  if (isMoving || scene.isBusy()) return;
  const [before, now] = [placeInAddress(), here()];
  const isAnswer = now.view === "answer";
  if (isAnswer && !visited.includes(scene.current())) visited.push(scene.current());
  const state = isAnswer ? visited.indexOf(scene.current()) : null;
  const isElsewhere = ["project", "view", "at"].some((key) => before[key] !== now[key]);
  const isStep = isElsewhere || Boolean(before.source) !== Boolean(now.source);
  const address = `#${new URLSearchParams(now)}`;
  if (isStep && before.view) history.pushState(state, "", address);
  else history.replaceState(state, "", address);
}

/** Shows a place of the open project. @param {Place} place */
export async function arriveAt({ view, at, member, node = "", source, line }) {
  const now = here();
  const answer = view === "answer" && visited[history.state];
  if (answer) await (answer === scene.current() || scene.go(answer));
  else if (view !== now.view || at !== now.at) {
    if (view === "around") await scene.showAround(at, undefined, member ?? "");
    else if (view === "decisions" || view === "change") await VIEWS[view]();
    else await scene.showMap(at, undefined, member ?? "");
  }
  closeSource();
  await Promise.all([choose(node), source && showSource(source, Number(line))]);
}

/** Several steps that count as one. @param {() => Promise<unknown>} move */
export async function asOneStep(move) {
  isMoving = true;
  try {
    await move();
  } finally {
    isMoving = false;
    write();
  }
}

/** @param {(project: string, place: Place) => Promise<unknown>} showProject */
export function startAddress(showProject) {
  for (const name of ["settled", "chosen", "read"]) scene.events.addEventListener(name, write);
  addEventListener("popstate", () => {
    const place = placeInAddress();
    if (place.project && place.project !== scope.project) showProject(place.project, place);
    else asOneStep(() => arriveAt(place));
  });
}
