// The tool calls behind an answer: as chips, as nodes to draw, and as Cypher and rows.

import { h } from "./dom.js";

const NODES_PER_STEP = 10;
const LONGEST_ROWS = 20_000;

/**
 * @typedef {object} Step A tool's call, or its result.
 * @property {string} name
 * @property {object} [arguments]
 * @property {Picture[]} [paths]
 * @property {string[]} [queries]
 * @property {any} [result]
 * @property {string} [error]
 */

/** @param {Step} step */
export function chip(step) {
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
export function nodesOf({ paths = [], result = {} }) {
  const ids = new Set(result.target ? [result.target.id] : []);
  for (const { nodes } of paths) {
    if (ids.size < NODES_PER_STEP) for (const node of nodes) ids.add(node.id);
  }
  return [...ids];
}

/** @param {Step} step */
export function evidence({ name, queries = [], result, error }) {
  const { paths: _paths, queries: _queries, ...rows } = result ?? { error };
  const text = JSON.stringify(rows, null, 1);
  const cut = text.length > LONGEST_ROWS ? "\n… cut here; `--json` gives all" : "";
  return [
    h("h3", {}, name),
    queries.length > 0 && h("pre.cypher", { tabindex: 0 }, queries.join("\n\n")),
    (result || error) && h("pre.rows", { tabindex: 0 }, text.slice(0, LONGEST_ROWS) + cut),
  ];
}
