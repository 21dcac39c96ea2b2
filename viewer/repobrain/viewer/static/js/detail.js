// The side panel for one node.

import { call } from "./api.js";
import { byId, externalLink, fill, h } from "./dom.js";
import * as graph from "./graph.js";
import { kindOf, toneOf } from "./kinds.js";
import * as scene from "./scene.js";
import { badges, callout, explain, failure, icon, row, showTab, toast, toned } from "./widgets.js";

let chosen = "";
export const chosenId = () => chosen;

/** @param {string} id "" chooses nothing. */
export async function choose(id) {
  chosen = id;
  graph.mark("chosen", id);
  const hint = id ? "Reading…" : "Select a node to see its source, callers, history and experts.";
  fill(byId("detail"), h("p.muted", {}, hint));
  showTab(id ? "detail" : "ask");
  await refreshDetail();
}

export async function refreshDetail() {
  const id = chosen;
  if (!id) return;
  const content = await call("picture_detail", { id }).then(describe, (error) => [failure(error)]);
  if (id === chosen) fill(byId("detail"), ...content);
}

/** Chooses a node, and puts it on the canvas if it is not there. @param {string} id */
export async function visit(id) {
  if (graph.cy.getElementById(id).empty()) await scene.add([id]);
  graph.reveal(graph.cy.getElementById(id));
  await choose(id);
}

/** @param {Detail} detail @returns {Child[]} */
function describe(detail) {
  const { node } = detail;
  const tone = toneOf(node);
  return [
    h(
      "div.kind",
      { style: toned(tone) },
      icon(node.kind, tone),
      kindOf(node.kind).title,
      badges(node),
    ),
    h("h2", {}, detail.title),
    h("div.facts", {}, detail.facts.join(" · ")),
    h(
      "div.actions",
      {},
      action("Expand", () => scene.expand(node.id)),
      action("Focus", () => scene.showAround(node.id)),
      node.status === "superseded" && action("Restore", () => settle("restore", node.id)),
      detail.url && externalLink("a.link", detail.url, `Open on ${hostOf(detail.url)} ↗`),
    ),
    node.stale && node.status !== "superseded" && staleness(detail),
    (detail.conflicts ?? []).map((other) => conflict(node, other)),
    detail.body && h("p.body", {}, detail.body),
    (kindOf(node.kind).symbol || node.kind === "file") && source(node.id),
    detail.provenance && [
      h("h3", {}, "Provenance"),
      h("div.chain", {}, detail.provenance.map(item)),
    ],
    detail.sections.flatMap(section),
  ];
}

/** @param {string} url */
const hostOf = (url) => url.split("/")[2]?.replace(/^github\.com$/, "GitHub");

/** @param {string} text @param {() => unknown} onclick */
const action = (text, onclick) => h("button", { type: "button", onclick }, text);

/** @param {Section["items"][number]} entry */
const item = ({ node, remark }) =>
  row(node, remark, {
    onclick: () => visit(node.id),
    onmouseenter: () => graph.mark("pointed", node.id),
    onmouseleave: () => graph.mark("pointed", ""),
  });

/** @param {Section} part */
function section({ title, total, items }) {
  const count = total > items.length ? ` · ${items.length} of ${total.toLocaleString("en")}` : "";
  return [h("h3", {}, title + count), ...items.map(item)];
}

/** Fills itself in later: reading it may first bring the graph up to date. @param {string} id */
function source(id) {
  const code = h("pre.source", { tabindex: 0 }, "…");
  call("source", { target: id }).then(
    ({ source: text, first_line: first, truncated }) => {
      const indent = text.match(/^[ \t]*/)[0];
      /** @param {string} line @param {number} n */
      const numbered = (line, n) =>
        h(
          "span",
          { "data-line": first + n },
          `${line.slice(line.startsWith(indent) ? indent.length : 0)}\n`,
        );
      fill(code, text.split("\n").map(numbered), truncated && "…");
    },
    (error) => fill(code, explain(error)),
  );
  return [h("h3", {}, "Source"), code];
}

/** @param {Detail} detail */
const staleness = ({ node, stale_reason: reason }) =>
  callout(
    "stale",
    h("p", {}, `${reason}.`),
    h(
      "div.actions",
      {},
      action("It still holds", () => settle("confirm", node.id)),
    ),
  );

/** @param {PictureNode} node @param {PictureNode} other */
const conflict = (node, other) =>
  callout(
    "conflict",
    h("p", {}, "This may contradict:"),
    item({ node: other, remark: other.detail ?? "" }),
    h(
      "div.actions",
      {},
      action("Keep this", () => settle("replaces", node.id, other.id)),
      action("Keep the other", () => settle("replaces", other.id, node.id)),
      action("Both hold", () => settle("both_hold", node.id, other.id)),
    ),
  );

/** @param {string} verdict @param {string} id @param {string} [other] */
async function settle(verdict, id, other) {
  try {
    await call("revise_memory", { action: verdict, id, other });
    await Promise.all([scene.refresh(), refreshDetail()]);
  } catch (error) {
    toast(explain(error));
  }
}
