// Asking in the window: each tool call is a chip, and what it found grows on the canvas.

import { prose } from "./answer.js";
import { call } from "./api.js";
import { choose } from "./detail.js";
import { byId, fill, h, withCode } from "./dom.js";
import * as scene from "./scene.js";
import { callout, failure } from "./widgets.js";

const NODES_PER_STEP = 10;
const LONGEST_ROWS = 20_000;
const input = /** @type {HTMLInputElement} */ (byId("question"));
const introduction = h("div");
let session = "";
let busy = false;

/**
 * @typedef {object} Step A tool's call, or its result.
 * @property {string} name
 * @property {object} [arguments]
 * @property {Picture[]} [paths]
 * @property {string[]} [queries]
 * @property {any} [result]
 * @property {string} [error]
 */

/** Starts a new conversation, as follow-ups belong to one project. */
export function welcome() {
  session = `viewer-${Date.now().toString(36)}`;
  fill(byId("answers"), fill(introduction));
}

/** @param {Picture & {counts?: Record<string, number>}} overview */
function introduce({ counts, nodes }) {
  if (!counts) return;
  const first = (/** @type {string} */ kind) => nodes.find((node) => node.kind === kind);
  // A method's name with its class is the least likely to be ambiguous.
  const method = nodes.find((node) => node.kind === "function" && node.label.includes("."));
  const code = (method ?? first("function"))?.label;
  const module = (first("file") ?? first("folder"))?.id;
  const questions = [
    code && `What breaks if I change ${code}?`,
    first("person") && code && `Why was ${code} changed?`,
    first("person") && module && `Who should I ask about ${module.replace(/^\w+:/, "")}?`,
    first("memory") && "What did we decide?",
  ];
  const numbers = Object.entries(counts).map(
    ([name, count]) =>
      count > 0 && h("div", {}, h("b", {}, count.toLocaleString("en")), h("span", {}, name)),
  );
  fill(
    introduction,
    h("h2", {}, "Ask about this project"),
    h("p.muted", {}, "Each answer comes from the graph, and draws the path that proves it."),
    h("div.numbers", {}, numbers),
    questions.some(Boolean) && h("h3", {}, "Try"),
    questions.map(
      (text) => text && h("button.suggestion", { type: "button", onclick: () => ask(text) }, text),
    ),
  );
}

/** @param {Step} step */
function chip(step) {
  const given = Object.values(step.arguments ?? {}).filter((value) => typeof value === "string");
  const title = JSON.stringify(step.arguments ?? {});
  return h(
    "span.chip",
    { title },
    h("b", {}, step.name),
    ` ${given.map((text) => text.replace(/^\S+::/, "")).join(" → ")}`,
  );
}

/** Whole chains, until there is enough to look at. @param {Step} step */
function nodesOf({ paths = [], result = {} }) {
  const ids = new Set(result.target ? [result.target.id] : []);
  const lone = [...(result.memories ?? []), ...(result.hits ?? []).slice(0, 4)];
  for (const { nodes } of [...paths, ...lone.map((node) => ({ nodes: [node] }))]) {
    if (ids.size < NODES_PER_STEP) for (const node of nodes) ids.add(node.id);
  }
  return [...ids];
}

/** @param {Step} step */
function evidence({ name, queries = [], result, error }) {
  const { paths: _paths, queries: _queries, ...rows } = result ?? { error };
  const text = JSON.stringify(rows, null, 1);
  const cut = text.length > LONGEST_ROWS ? "\n… cut here; `--json` gives all" : "";
  return [
    h("h3", {}, name),
    queries.length > 0 && h("pre.cypher", { tabindex: 0 }, queries.join("\n\n")),
    h("pre.rows", { tabindex: 0 }, text.slice(0, LONGEST_ROWS) + cut),
  ];
}

/** @param {any} result @param {Step[]} steps */
function conclusion({ answer, citations, unverified, notices }, steps) {
  return [
    prose(answer, citations),
    unverified.length > 0 && callout("stale", `Not found in the graph: ${unverified.join(", ")}`),
    ...notices.map((/** @type {string} */ notice) => h("p.facts", {}, withCode(notice))),
    steps.length > 0 &&
      h("details", {}, h("summary", {}, "Cypher and rows"), steps.flatMap(evidence)),
  ];
}

/** @param {string} question */
async function ask(question) {
  if (busy) return;
  busy = true;
  const [chips, reply] = [h("div.chips"), h("div", {}, h("p.muted", {}, "Looking…"))];
  const turn = h("article.turn", {}, h("h2", {}, question), chips, reply);
  introduction.remove();
  byId("answers").append(turn);
  choose("");
  turn.scrollIntoView({ block: "start" });
  /** @type {Step[]} */
  const steps = [];
  /** @type {scene.Scene} */
  const drawing = { title: question, extra: [] };
  const onEvent = (/** @type {Step & {type: string}} */ event) => {
    if (event.type === "tool_call") chips.append(chip(event));
    if (event.type !== "tool_result") return;
    chips
      .querySelector(".chip:not(.done, .failed)")
      ?.classList.add(event.error ? "failed" : "done");
    steps.push(event);
    drawing.focus ??= event.result?.target?.id;
    scene.grow(
      drawing,
      nodesOf(event),
      event.paths?.flatMap((path) => path.edges),
    );
  };
  try {
    const result = await call("ask", { question, session }, { onEvent });
    await scene.grow(
      drawing,
      result.citations.map((/** @type {{id: string}} */ cited) => cited.id),
    );
    fill(reply, conclusion(result, steps));
  } catch (error) {
    for (const each of chips.querySelectorAll(".chip:not(.done)")) each.classList.add("failed");
    fill(
      reply,
      failure(error),
      h("button", { type: "button", onclick: () => ask(question) }, "Ask again"),
    );
  }
  turn.scrollIntoView({ block: "start" });
  busy = false;
}

export function startAsking() {
  scene.events.addEventListener("drawn", (event) =>
    introduce(/** @type {CustomEvent} */ (event).detail),
  );
  byId("ask").addEventListener("submit", (event) => {
    event.preventDefault();
    if (busy || !input.value.trim()) return;
    ask(input.value.trim());
    input.value = "";
  });
}
