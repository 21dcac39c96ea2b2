// The side panel for one node.

import { call, scope } from "./api.js";
import * as camera from "./camera.js";
import { byId, externalLink, fill, h, withCode } from "./dom.js";
import * as graph from "./graph.js";
import { hasSource, kindOf, toneOf } from "./kinds.js";
import { showLayerOf } from "./legend.js";
import { enter } from "./projects.js";
import * as scene from "./scene.js";
import { item, section } from "./sections.js";
import { conflictActions, memoryActions } from "./settle.js";
import { excerpt, showSource } from "./source.js";
import { summary } from "./summary.js";
import { badges, button, callout, failure, icon, showTab, toned } from "./widgets.js";

const MOST_NEIGHBOURS = 500;
const { selection } = scene;
/** The titles of the sections that are listed whole. @type {string[]} */
let opened = [];
/** @type {Api.Detail | undefined} */
let shown;

/** @param {string} id "" chooses nothing. */
export async function choose(id) {
  selection.id = id;
  [opened, shown] = [[], undefined];
  graph.mark("chosen", id);
  fill(byId("detail"), id ? h("p.muted", {}, "Reading…") : summary).scrollTop = 0;
  if (id || scene.current().view !== "change") showTab(id ? "detail" : "ask");
  scene.events.dispatchEvent(new Event("chosen"));
  await refreshDetail();
}

/** Reads it again, and keeps its place. */
export async function refreshDetail() {
  const [{ id }, panel] = [selection, byId("detail")];
  if (!id) return;
  try {
    const detail = await call("picture_detail", { id, opened });
    const source = hasSource(detail.node) && (await excerpt(detail.node.id));
    if (id !== selection.id) return;
    // A renamed function's panel carries on under its new name.
    [shown, selection.id] = [detail, detail.node.id];
    const scrolled = () => [panel, ...panel.querySelectorAll("pre, .body")];
    const places = scrolled().map(({ scrollLeft, scrollTop }) => ({ scrollLeft, scrollTop }));
    fill(panel, ...describe(detail, source));
    for (const [at, element] of scrolled().entries()) Object.assign(element, places[at]);
  } catch (error) {
    if (id === selection.id) fill(panel, failure(error));
  }
}

/**
 * Chooses a node, and brings it into sight.
 * @param {{id: string, kind: string, project?: string}} node
 * @param {number} [line] At which its source opens.
 */
export async function visit({ id, kind, project }, line) {
  showLayerOf(kind);
  if (project && project !== (scope.member || scope.project)) return enter(project, id, line);
  if (line) return Promise.all([showSource(id, line), choose(id)]);
  await Promise.all([scene.follow(id), choose(id)]);
}

/** Chooses a node, and lists all of its neighbours. @param {string} id */
export async function listAll(id) {
  await choose(id);
  const cut = shown?.sections.filter(({ total, items }) => total > items.length) ?? [];
  opened = cut.map(({ title }) => title);
  await refreshDetail();
  byId("detail").querySelector("h3.first-list")?.scrollIntoView({ block: "start" });
}

/** @param {string} id */
async function drawAll(id) {
  await scene.showAround(id, MOST_NEIGHBOURS);
  camera.fit(false);
}

/** @param {Api.Detail} detail @param {Part} source @returns {Child[]} */
function describe(detail, source) {
  const { node } = detail;
  const tone = toneOf(node);
  const part = graph.picture().nodes.find(({ id }) => id === node.id)?.part;
  const lists = detail.sections.flatMap((each) =>
    section(each, opened.includes(each.title) ? undefined : () => listWhole(each.title)),
  );
  if (lists[0] instanceof Element) lists[0].classList.add("first-list");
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
    part?.purpose && h("p", {}, part.purpose),
    node.mark !== "gone" && node.kind !== "link" && h("div.actions", {}, actions(detail)),
    node.stale && node.status !== "superseded" && callout("stale", `${detail.stale_reason}.`),
    (detail.conflicts ?? []).map((other) => conflict(node, other)),
    detail.body && h("p.body", {}, detail.body),
    detail.reason && [h("h3", {}, "Why"), h("p", {}, withCode(detail.reason))],
    source && [h("h3", {}, "Source"), source],
    detail.provenance?.[1] && [
      h("h3", {}, "Before and after"),
      h("div.chain", {}, detail.provenance.map(item)),
    ],
    lists,
  ];
}

/** @param {string} title */
function listWhole(title) {
  opened.push(title);
  return refreshDetail();
}

/** @param {Api.Detail} detail */
function actions({ node, url, sections }) {
  const hasRoom = !scene.current().view && !scene.current().columns;
  const isCrowded = sections.some(({ total }) => total > 12);
  const host = url?.split("/")[2]?.replace(/^github\.com$/, "GitHub");
  return [
    button(hasRoom ? "Focus" : "Open", () => scene.open(node.id)),
    hasRoom && button("Expand", () => scene.expand(node.id)),
    hasRoom && isCrowded && button("Draw all", () => drawAll(node.id)),
    hasSource(node) && button("Read source", () => showSource(node.id)),
    ...memoryActions(node),
    url && externalLink("a.link", url, `Open on ${host} ↗`),
  ];
}

/** @param {Api.Card} node @param {Api.Card} other */
const conflict = (node, other) =>
  callout(
    "conflict",
    h("p", {}, "This may contradict:"),
    item({ node: other, remark: other.detail ?? "" }),
    // The list of decisions offers it already.
    scene.current().view !== "decisions" && h("div.actions", {}, conflictActions(node, other)),
  );
