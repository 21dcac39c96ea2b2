// The Decisions view: all that was decided, the newest first, each above what it replaced.

import { compose } from "./compose.js";
import { byId, counted, fill, h } from "./dom.js";
import { clearFilters, drawFilters, isFiltered, matches, waits } from "./filters.js";
import * as scene from "./scene.js";
import { statement } from "./statement.js";
import { strip } from "./strip.js";
import { button, toast, toned } from "./widgets.js";

const PAGE = 150;
const FOLDED_FROM = 4;
/** @type {Map<string, Api.Statement>} */
let all = new Map();
let most = PAGE;
/** The files whose rules are unfolded. @type {Set<string>} */
const unfolded = new Set();

/** @typedef {{entry: Api.Statement, link?: Api.Statement["successors"][number]}[]} Thread */

/** Each statement, followed by those that it wholly replaced. @returns {Thread[]} */
function threads() {
  /** @type {Map<string, Thread>} */
  const older = new Map();
  for (const entry of all.values()) {
    const link = entry.successors.find(({ id, partly }) => !partly && all.has(id));
    if (link) older.set(link.id, [...(older.get(link.id) ?? []), { entry, link }]);
  }
  const seen = new Set();
  /** @param {Thread[number]} step @returns {Thread} */
  function from(step) {
    const { id } = step.entry.node;
    return seen.has(id) || !seen.add(id) ? [] : [step, ...(older.get(id) ?? []).flatMap(from)];
  }
  const replaced = new Set([...older.values()].flat().map((step) => step.entry));
  // Those that replace each other in a ring come last.
  const heads = [...[...all.values()].filter((entry) => !replaced.has(entry)), ...replaced];
  return heads.map((entry) => from({ entry })).filter((thread) => thread.length);
}

/** @param {number} time @param {Intl.DateTimeFormatOptions} parts */
const dated = (time, parts) =>
  time ? new Date(time * 1000).toLocaleDateString("en", parts) : "Undated";

/** @param {Thread} thread */
function drawThread(thread) {
  const steps = thread.flatMap(({ entry, link }, at) => {
    const by = link && link.id !== thread[at - 1].entry.node.id && all.get(link.id);
    const edge = h(
      "div.supersedes",
      {},
      h("b", {}, by ? `“${by.node.label}” supersedes` : "Supersedes"),
      link?.reason && `: ${link.reason}`,
    );
    return [link && edge, statement(entry, all)];
  });
  const { time } = thread[0].entry;
  const day = h("time", {}, time ? dated(time, { month: "short", day: "numeric" }) : "");
  return h("li", {}, day, h("div.thread", {}, steps));
}

/** A file's many rules of one month take one line. @param {Thread[]} month */
function drawMonth(month) {
  const fileOf = (/** @type {Thread} */ [{ entry }]) => entry.source === "Rule" && entry.place;
  return month.flatMap((thread) => {
    const file = !isFiltered() && fileOf(thread);
    const rules = file ? month.filter((other) => fileOf(other) === file) : [];
    if (!file || rules.length < FOLDED_FROM || unfolded.has(file)) return drawThread(thread);
    const unfold = () => unfolded.add(file) && draw();
    const text = `${counted(rules.length, "rule")} in ${file}`;
    return thread === rules[0] ? h("li", {}, h("time"), button(text, unfold, "folded")) : [];
  });
}

/** @param {string} id */
function scrollTo(id) {
  const find = () => byId("decisions").querySelector(`[data-id="${CSS.escape(id)}"]`);
  const entry = all.get(id);
  if (!entry) return;
  if (!find()) {
    clearFilters();
    unfolded.add(entry.place);
    most = Infinity;
    draw();
  }
  find()?.scrollIntoView({ block: "nearest" });
}

function markChosen() {
  for (const card of byId("decisions").querySelectorAll("[data-id]")) {
    card.classList.toggle("chosen", card.getAttribute("data-id") === scene.selection.id);
  }
}

function draw() {
  const kept = threads().filter((thread) => thread.some(({ entry }) => matches(entry)));
  const isWaiting = (/** @type {Thread} */ [{ entry }]) => waits(entry);
  /** @type {Map<string, Thread[]>} */
  const groups = new Map([["Waiting to be settled", kept.filter(isWaiting)]]);
  for (const thread of kept.filter((each) => !isWaiting(each)).slice(0, most)) {
    const month = dated(thread[0].entry.time, { month: "long", year: "numeric" });
    groups.set(month, [...(groups.get(month) ?? []), thread]);
  }
  const left = kept.length - [...groups.values()].flat().length;
  const showRest = () => {
    most = Infinity;
    draw();
  };
  const none = all.size
    ? "Nothing matches these filters."
    : "Nothing is recorded yet. Decision records, rules for AI tools, reverts and what you or your tools remember all appear here.";
  fill(byId("strip"), strip(kept.flatMap((thread) => thread.map(({ entry }) => entry))));
  fill(
    byId("statements"),
    [...groups].flatMap(([title, month], at) =>
      month.length
        ? [h("h3", { style: toned(at ? "muted" : "stale") }, title), h("ol", {}, drawMonth(month))]
        : [],
    ),
    left > 0 && button(`Show ${left.toLocaleString("en")} older`, showRest, "folded"),
    !kept.length && h("p.muted", {}, none),
  );
  markChosen();
}

/** @param {Api.Statement} entry */
const isNewlyRetired = ({ node }) =>
  node.status === "superseded" && all.get(node.id)?.node.status === "active";

export function startTimeline() {
  /** @type {Api.Statement[] | undefined} */
  let drawn;
  byId("add").addEventListener("click", () => compose("Add"));
  scene.events.addEventListener("drawn", () => {
    const { statements } = scene.content();
    byId("decisions").hidden = !statements;
    if (!statements || statements === drawn) return;
    drawn = statements;
    const retired = statements.find(isNewlyRetired);
    all = new Map(statements.map((entry) => [entry.node.id, entry]));
    drawFilters(statements, draw);
    draw();
    const newer = all.get(retired?.successors[0]?.id ?? "");
    if (!retired || !newer) return;
    toast(`“${retired.node.label}” is replaced, and now stands under “${newer.node.label}”.`);
    if (retired.node.id === scene.selection.id) scrollTo(retired.node.id);
  });
  scene.events.addEventListener("chosen", () => {
    if (scene.current().view === "decisions") scrollTo(scene.selection.id);
    markChosen();
  });
}
