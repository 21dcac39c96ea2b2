// What is on the canvas and why, so that it can be read again, extended and gone back to.

import { call } from "./api.js";
import { byId } from "./dom.js";
import * as graph from "./graph.js";
import { drawLegend } from "./legend.js";
import { explain, hideState, showState, toast } from "./widgets.js";

const MOST_NEIGHBOURS = 500;

/**
 * A tool's picture, or none, and the nodes that were added to it since.
 * @typedef {object} Scene
 * @property {string} [title]
 * @property {string} [tool]
 * @property {object} [input]
 * @property {string} [focus]
 * @property {string[]} extra
 * @property {PictureEdge[]} [sums] Edges that came with those nodes: sums of many, and proofs.
 */

/** @type {Scene} */
let scene = { extra: [] };
/** @type {Picture} */
let base = { nodes: [], edges: [] };
/** @type {{scene: Scene, places: ReturnType<typeof graph.places>, camera: any}[]} */
const trail = [];
let queue = Promise.resolve();

export const events = new EventTarget();

/** Changes run one after another, so that a slow one cannot undo a later one. @param {() => Promise<void>} change */
function inTurn(change) {
  queue = queue.then(change).catch((error) => toast(explain(error)));
  return queue;
}

/** @param {Scene} next @param {ReturnType<typeof graph.places>} places @param {Picture} [known] */
async function render(next, places, known) {
  base = known ?? (next.tool ? await call(next.tool, next.input) : { nodes: [], edges: [] });
  const inBase = new Set(base.nodes.map((node) => node.id));
  /** @type {Picture} */
  const more = next.extra.length
    ? await call("picture_nodes", { ids: [...inBase, ...next.extra] })
    : { nodes: [], edges: [] };
  const nodes = [...base.nodes, ...more.nodes.filter((node) => !inBase.has(node.id))];
  const edges = more.edges.filter((edge) => !inBase.has(edge.source) || !inBase.has(edge.target));
  scene = next;
  graph.draw(
    {
      ...base,
      focus: base.focus ?? next.focus,
      nodes,
      edges: [...base.edges, ...edges, ...(next.sums ?? [])],
    },
    places,
  );
  drawLegend(graph.picture());
  byId("title").textContent = next.title ?? nodes.find((n) => n.id === base.focus)?.label ?? "";
  byId("back").toggleAttribute("disabled", !trail.length);
  byId("more").hidden = !base.omitted;
  byId("more").textContent = `${base.omitted?.toLocaleString("en")} more not shown`;
  byId("more").toggleAttribute("disabled", nodes.length >= MOST_NEIGHBOURS);
  if (nodes.length || !next.tool) hideState();
  else showEmpty(next);
  events.dispatchEvent(new CustomEvent("drawn", { detail: base }));
}

/** @param {Scene} empty */
function showEmpty({ tool }) {
  if (tool !== "picture_overview") return toast("That is no longer in the graph.");
  showState(
    "Nothing to draw yet",
    'Run `repobrain ingest .` in a repository that has code or commits, or `repobrain remember "…"` to store a decision. It will appear here.',
  );
}

/** @param {Scene} next */
async function enter(next) {
  const camera = { zoom: graph.cy.zoom(), pan: { ...graph.cy.pan() } };
  const left = { scene, places: graph.places(), camera };
  await render(next, new Map());
  if (left.places.size) trail.push(left);
  byId("back").toggleAttribute("disabled", !trail.length);
  graph.open();
}

/** @param {Scene} next */
const go = (next) => inTurn(() => enter(next));

export const showOverview = () => go({ title: "Overview", tool: "picture_overview", extra: [] });

/** @param {string} id @param {number} [limit] */
export const showAround = (id, limit) =>
  go({ tool: "picture_around", input: { id, limit }, extra: [] });

export const showMore = () => showAround(base.focus ?? "", MOST_NEIGHBOURS);

/** Forgets the way back, as it leads into another project. */
export const reset = () =>
  inTurn(async () => {
    trail.length = 0;
    await render({ extra: [] }, new Map());
  });

export const back = () =>
  inTurn(async () => {
    const last = trail.pop();
    if (!last) return;
    await render(last.scene, last.places);
    graph.look(last.camera, false);
  });

/** @param {string[]} ids @param {Picture} [known] */
async function extend(ids, known) {
  const before = graph.places();
  scene.extra = [...new Set([...scene.extra, ...ids])];
  await render(scene, before, known);
  return graph.cards().filter((node) => !before.has(node.id()));
}

/** @param {string[]} ids */
export const add = (ids) => inTurn(async () => graph.reveal(await extend(ids, base)));

/**
 * Adds to an answer's scene, which opens with its first nodes. Its cards glide aside for new ones.
 * @param {Scene} drawing @param {string[]} ids @param {PictureEdge[]} [proof]
 */
export const grow = (drawing, ids, proof = []) =>
  inTurn(async () => {
    if (ids.every((id) => drawing.extra.includes(id))) return;
    drawing.extra = [...new Set([...drawing.extra, ...ids])];
    drawing.sums = [...(drawing.sums ?? []), ...proof.map((edge) => ({ ...edge, proof: true }))];
    const before = scene === drawing ? graph.places() : new Map();
    if (scene === drawing) {
      await render(drawing, new Map(), base);
      graph.fit();
      graph.glideFrom(before);
    } else await enter(drawing);
    graph.flash(graph.cards().filter((node) => !before.has(node.id())));
  });

/** @param {string} id */
export const expand = (id) =>
  inTurn(async () => {
    /** @type {Picture} */
    const around = await call("picture_around", { id });
    scene.sums = [...(scene.sums ?? []), ...around.edges.filter(({ type }) => type === "WORKS_ON")];
    const added = await extend(
      around.nodes.map((node) => node.id),
      base,
    );
    if (added.empty()) toast("Its nearest neighbours are shown already.");
    graph.reveal(added);
  });

/** Reads the scene again. No card moves. @param {string[]} newMemories */
export const refresh = (newMemories = []) =>
  inTurn(async () => {
    const wasEmpty = graph.cards().empty();
    // Newer decisions would push these out of the overview.
    const shown = graph.picture().nodes.filter((node) => node.kind === "memory");
    const added = await extend([...shown.map((node) => node.id), ...newMemories]);
    if (wasEmpty) graph.open();
    else {
      const news = added.filter((node) => newMemories.includes(node.id()));
      graph.reveal(news.empty() ? added : news);
    }
  });
