// What is shown and why, so that it can be read again, extended and gone back to.

import { call, scope } from "./api.js";
import * as camera from "./camera.js";
import * as graph from "./graph.js";
import { enter as enterProject } from "./projects.js";
import { explain, toast } from "./widgets.js";

/**
 * A tool's picture, or none, and the nodes that were added to it since.
 * @typedef {object} Scene
 * @property {"map" | "decisions" | "change"} [view]
 * @property {string} [title]
 * @property {string} [tool]
 * @property {Record<string, any>} [input]
 * @property {string} [focus]
 * @property {string} [member] The one that it is of, where that is not the open project.
 * @property {string[]} extra
 * @property {Picture["columns"]} [columns] Where those nodes stand.
 * @property {PictureEdge[]} [sums] Edges that came with those nodes: sums of many, and proofs.
 */
/** @typedef {ReturnType<typeof graph.places>} Places */

const NOTHING = { nodes: [], edges: [] };
/** @type {Scene} */
let scene = { extra: [] };
/** @type {Picture} */
let base = NOTHING;
/** @type {{scene: Scene, places: Places, view: camera.View, chosen: string}[]} */
const trail = [];
let queue = Promise.resolve();
let waiting = 0;

/** Sends "drawn", "entered" for another scene, "returned" after a step back, and then "settled". */
export const events = new EventTarget();
/** The node that the panel describes. */
export const selection = { id: "" };
export const current = () => scene;
/** What the scene's tool returned. */
export const content = () => base;
export const isBusy = () => waiting > 0;
export const canGoBack = () => trail.length > 0;
const announce = (/** @type {string} */ name) => events.dispatchEvent(new Event(name));

/** Changes run one after another, so that a slow one cannot undo a later one. @param {() => Promise<void>} change */
function inTurn(change) {
  waiting++;
  const done = queue.then(change).catch((error) => toast(explain(error)));
  queue = done.then(() => {
    if (--waiting === 0) announce("settled");
  });
  return queue;
}

/** @param {Scene} next @param {Places} places @param {Picture} [known] */
async function render(next, places, known) {
  const project = next.member || scope.project;
  const asked = !known && next.tool && (await call(next.tool, next.input, { project }));
  /** @type {Picture} */
  const read = known ?? { ...NOTHING, ...asked };
  const inBase = new Set(read.nodes.map((node) => node.id));
  /** @type {Picture} */
  const more = next.extra.length
    ? await call(
        "picture_nodes",
        { ids: [...inBase, ...next.extra] },
        { project: read.project ?? project },
      )
    : NOTHING;
  const added = more.edges.filter((edge) => !inBase.has(edge.source) || !inBase.has(edge.target));
  [scene, base, scope.member] = [next, read, read.project ?? next.member ?? ""];
  const nodes = [...base.nodes, ...more.nodes.filter((node) => !inBase.has(node.id))];
  const edges = [...base.edges, ...added, ...(next.sums ?? [])];
  const [focus, columns] = [base.focus ?? next.focus, base.columns ?? next.columns];
  graph.draw({ focus, columns, nodes, edges }, places);
  announce("drawn");
}

/** Makes a change that Back undoes. @param {() => Promise<unknown>} change */
function step(change) {
  const chosen = selection.id;
  return inTurn(async () => {
    const left = { scene, places: graph.places(), view: camera.view(), chosen };
    await change();
    const isSame = scene === left.scene && chosen === selection.id;
    if (!isSame && (left.scene.tool || left.places.size)) trail.push(left);
    announce("drawn");
  });
}

/** @param {Scene} next */
async function enter(next) {
  await render(next, new Map());
  camera.open();
  announce("entered");
}

/** @param {Scene} next */
export const go = (next) => step(() => enter(next));

/** @param {string} [folder] @param {number} [limit] @param {string} [member] */
export const showMap = (folder = ".", limit = undefined, member = "") =>
  go({ view: "map", tool: "picture_overview", input: { folder, limit }, member, extra: [] });

/** @param {string} id @param {number} [limit] @param {string} [member] */
export const showAround = (id, limit, member = scope.member) =>
  go({ tool: "picture_around", input: { id, limit }, member, extra: [] });

/** A member or a folder opens as a map, and anything else among its neighbours. @param {string} id */
export function open(id, member = scope.member) {
  const [kind, name] = id.split(/:(.*)/s);
  if (kind === "member") return enterProject(name);
  return kind === "folder" ? showMap(name, undefined, member) : showAround(id, undefined, member);
}

/** Forgets the way back, as it leads into another project. */
export const reset = () =>
  inTurn(async () => {
    trail.length = 0;
    await render({ extra: [] }, new Map());
  });

async function stepBack() {
  const last = trail.pop();
  if (!last) return;
  await render(last.scene, last.places);
  camera.look(last.view, false);
  selection.id = last.chosen;
  announce("returned");
}

export const back = () => inTurn(stepBack);

/** @param {string[]} ids @param {Picture} [known] @param {PictureEdge[]} [sums] */
async function extend(ids, known, sums = []) {
  const before = graph.places();
  const extra = [...new Set([...scene.extra, ...ids])];
  const isSame = ids.every((id) => scene.extra.includes(id) || base.nodes.some((n) => n.id === id));
  const next = isSame ? scene : { ...scene, extra, sums: [...(scene.sums ?? []), ...sums] };
  // A change's columns are each time those of that change, and keep no gaps for earlier ones.
  await render(next, scene.view === "change" ? new Map() : before, known);
  return graph.cards().filter((node) => !before.has(node.id()));
}

/** Brings a node into sight. One that has no place under the headings gets its own picture. @param {string} id */
export const follow = (id) =>
  step(async () => {
    if (scene.view === "decisions" && (!id.includes(":") || id.startsWith("decision:"))) return;
    if (id.startsWith("link:")) return;
    if (!graph.has(id) && (scene.view || scene.columns)) {
      return enter({ tool: "picture_around", input: { id }, member: scope.member, extra: [] });
    }
    if (!graph.has(id)) await extend([id], base);
    camera.reveal(graph.cy.getElementById(id));
  });

/** Adds a node's neighbours. Under headings there is no room for them, so it is opened. @param {string} id */
export function expand(id) {
  if (scene.view || scene.columns) return open(id);
  return step(async () => {
    /** @type {Picture} */
    const around = await call("picture_around", { id });
    const sums = around.edges.filter(({ type }) => type === "WORKS_ON");
    const ids = around.nodes.map((node) => node.id);
    const added = await extend(ids, base, sums);
    if (added.empty()) toast("Its nearest neighbours are shown already.");
    camera.reveal(added);
  });
}

/** @param {Scene} drawing */
async function redraw(drawing) {
  const before = graph.places();
  await render(drawing, new Map(), base);
  camera.fit();
  graph.glideFrom(before);
  graph.flash(graph.cards().filter((node) => !before.has(node.id())));
}

/**
 * Shows an answer's scene with these nodes. Its cards glide aside for new ones, and with none it
 * gives way to what was there before.
 * @param {Scene} drawing @param {string[]} ids
 */
export function drawAnswer(drawing, ids) {
  const chosen = selection.id;
  return inTurn(async () => {
    const isSame = String([...ids].sort()) === String([...drawing.extra].sort());
    drawing.extra = ids;
    if (scene === drawing && !isSame) await (ids.length ? redraw(drawing) : stepBack());
    else if (scene !== drawing && ids.length) {
      trail.push({ scene, places: graph.places(), view: camera.view(), chosen });
      await enter(drawing);
    }
  });
}

/** Brings an earlier answer's picture back. @param {Scene} drawing */
export const recallAnswer = (drawing) => drawAnswer(drawing, drawing.extra);

/** Reads the scene again. No card moves. @param {string[]} news New memories, and what they replaced. */
export const refresh = (news = []) =>
  inTurn(async () => {
    const wasEmpty = graph.cards().empty();
    const showsMemories = !scene.view || scene.input?.folder === ".";
    // Newer decisions would push these off the map.
    const shown = graph.picture().nodes.filter((node) => node.kind === "memory");
    const added = await extend(showsMemories ? [...shown.map((node) => node.id), ...news] : []);
    if (wasEmpty || (scene.view === "change" && !camera.isSteered())) camera.open();
    else if (added.nonempty()) camera.reveal(graph.cards().filter((n) => news.includes(n.id())));
  });
