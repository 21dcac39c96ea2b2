// The canvas: draws a picture, and keeps every card where it is while the picture changes.

import { cardOf, curveOf, wrap } from "./cards.js";
import { byId, prefersStillness } from "./dom.js";
import { kindOf } from "./kinds.js";
import { arrange, COLUMN, dispensable } from "./layout.js";
import { lookOf, stylesheet } from "./style.js";

const CROWD = 120;
export const GLIDE_MILLISECONDS = 380;
const FLASH_MILLISECONDS = 1100;

export const cy = cytoscape({
  container: byId("graph"),
  style: stylesheet([]),
  minZoom: 0.1,
  maxZoom: 2.5,
  autounselectify: true,
  boxSelectionEnabled: false,
});

/** @type {Picture} */
let shown = { nodes: [], edges: [] };
/** A node of each look that was ever drawn. @type {Map<string, Api.Card>} */
const looks = new Map();
/** @type {Set<string>} */
export const hiddenLayers = new Set();
export const picture = () => shown;
export const cards = () => cy.nodes().not(".heading");
export const has = (/** @type {string} */ id) => cy.getElementById(id).nonempty();

/** @param {PictureEdge} edge */
const edgeId = ({ source, type, target }) => JSON.stringify([source, type, target]);

/** The edges that are added only while an end is pointed at. @type {any[]} */
let unlit = [];
let gliding = 0;
/** @type {Map<string, cytoscape.Position>} */
let destinations = new Map();

/** Where the cards are, or are on their way to. */
export function places() {
  if (gliding) return destinations;
  return new Map(
    cards()
      .nodes()
      .map((node) => [node.id(), { ...node.position() }]),
  );
}

/**
 * @param {Picture} next
 * @param {ReturnType<typeof places>} fixed The places to keep. Other cards flash, if there are any.
 */
export function draw(next, fixed) {
  cancelAnimationFrame(gliding);
  gliding = 0;
  // Under another column's heading, a card would be misread.
  const isShifted = (/** @type {{title: string}} */ { title }, /** @type {number} */ index) =>
    title !== (next.columns?.[index]?.title ?? title);
  if (shown.columns?.some(isShifted)) fixed = new Map();
  const ids = new Set(next.nodes.map((node) => node.id));
  const edges = next.edges.filter(
    ({ source, target }) => source !== target && ids.has(source) && ids.has(target),
  );
  /** @type {Map<string, PictureEdge>} */
  const merged = new Map();
  for (const edge of edges) merged.set(edgeId(edge), { ...merged.get(edgeId(edge)), ...edge });
  shown = { ...next, edges: [...merged.values()] };
  const replacements = shown.edges.filter((edge) => edge.type === "SUPERSEDES");
  const reasons = new Map(replacements.map((edge) => [edge.source, edge]));
  const boxes = shown.nodes.map((node) => cardOf(node, reasons.has(node.id)));
  // A card that has grown no longer fits its place, nor does one that is now in another column.
  const kept = boxes.flatMap(({ id, height, below }) => {
    const [at, old] = [fixed.get(id), cy.getElementById(id).data()];
    const column = shown.columns?.findIndex((each) => each.ids.includes(id)) ?? -1;
    const hasLeft = at && column >= 0 && Math.round(at.x / COLUMN) !== column;
    return at && !hasLeft && !(old?.height < height || old?.below < below) ? [{ id, at }] : [];
  });
  const at = arrange(boxes, shown, new Map(kept.map((card) => [card.id, card.at])));
  const frames = new Map(boxes.map((box) => [box.id, { ...box, x: 0, y: 0, ...at.get(box.id) }]));
  const frame = (/** @type {string} */ id) => /** @type {any} */ (frames.get(id));
  const kinds = new Map(shown.nodes.map((node) => [node.id, kindOf(node.kind)]));

  const nodes = shown.nodes.map((node, index) => ({
    data: {
      ...boxes[index],
      isPart: Boolean(node.part),
      look: lookOf(node),
      layer: kindOf(node.kind).layer,
      node,
    },
    position: at.get(node.id),
    classes: node.id === shown.focus ? "focus" : "",
  }));
  const isFar = (/** @type {PictureEdge} */ { source, target }) =>
    Math.round(Math.abs(frame(source).x - frame(target).x) / COLUMN) !== 1;
  const isCrowded = nodes.length > CROWD;
  const latent = dispensable(shown.edges, isFar);
  // Passing behind another column's cards, it would seem to be about one of them.
  for (const edge of shown.columns ? shown.edges : []) {
    if (edge.latent || (edge.type === "ABOUT" && isFar(edge))) latent.add(edge);
  }
  const links = shown.edges.map((edge) => {
    const [from, to] = [frame(edge.source), frame(edge.target)];
    const isStraight = isCrowded && isFar(edge) && !edge.reason;
    const reason = reasons.get(edge.source) === edge ? edge.reason || "supersedes" : "";
    const data = {
      ...edge,
      ...(isStraight ? {} : curveOf(from, to, edge.type)),
      id: edgeId(edge),
      tone: edge.type === "REQUESTS" ? "pr" : kinds.get(edge.source)?.tone,
      width: 1.2 + 0.9 * (edge.weight ?? 0),
      text: wrap(reason, 2, 250).join("\n"),
    };
    const far = isStraight ? "straight" : "far";
    return { data, classes: latent.has(edge) ? "latent" : isFar(edge) ? far : "" };
  });
  const known = looks.size;
  for (const node of shown.nodes) looks.set(lookOf(node), node);
  if (looks.size > known) restyle();
  unlit = links.filter(({ classes }) => classes === "latent");
  const plain = links.filter(({ classes }) => classes !== "latent");
  replaceElements([...nodes, ...headings(shown, frame), ...plain]);
  if (hiddenLayers.size) applyLayers();
  if (fixed.size) flash(cards().filter((node) => !fixed.has(node.id())));
}

/** @param {Picture} drawn @param {(id: string) => any} frame */
function headings({ columns = [] }, frame) {
  const tops = columns.flatMap(({ ids }) => ids.flatMap((id) => frame(id) ?? []));
  const y = Math.min(...tops.map((card) => card.y - card.height / 2)) - 26;
  return columns.map(({ title, layer }, index) => ({
    data: {
      id: `heading ${index}`,
      text: title.endsWith("/") ? title : title.toUpperCase(),
      layer,
      width: 120,
      height: 16,
      shift: 0,
    },
    position: { x: index * COLUMN, y },
    classes: "heading",
    grabbable: false,
  }));
}

/** @param {any[]} elements */
function replaceElements(elements) {
  const wanted = new Set(elements.map((element) => element.data.id));
  cy.batch(() => {
    cy.elements()
      .filter((element) => !wanted.has(element.id()))
      .remove();
    const added = [];
    for (const element of elements) {
      const old = cy.getElementById(element.data.id);
      if (old.empty()) added.push(element);
      else {
        old.data(element.data);
        if (element.position) old.position(element.position);
        for (const name of ["focus", "far", "straight"])
          old.toggleClass(name, element.classes === name);
      }
    }
    cy.add(added);
  });
}

/** @param {cytoscape.NodeCollection} nodes */
export function flash(nodes) {
  nodes.addClass("flash");
  setTimeout(() => nodes.removeClass("flash"), FLASH_MILLISECONDS);
}

export function applyLayers() {
  cy.batch(() => {
    for (const node of cy.nodes()) node.toggleClass("hidden", hiddenLayers.has(node.data("layer")));
  });
}

export const restyle = () => cy.style(stylesheet([...looks.values()]));

/** Marks one node with a class, or none. @param {string} name @param {string} id */
export function mark(name, id) {
  cy.nodes(`.${name}`).removeClass(name);
  cy.getElementById(id).addClass(name);
}

/** Lets one node and its neighbours stand out; with "", all alike. @param {string} id */
export function spotlight(id) {
  const node = cy.getElementById(id);
  cy.batch(() => {
    cy.edges(".latent").remove();
    cy.elements(".dim, .lit").removeClass("dim lit");
    if (node.empty()) return;
    const own = unlit.filter(({ data }) => data.source === id || data.target === id);
    bend(cy.add(structuredClone(own)).edges());
    cy.elements().not(node.closedNeighborhood()).not(".heading").addClass("dim");
    node.connectedEdges().addClass("lit");
  });
}

/** @param {cytoscape.EdgeCollection} edges */
function bend(edges) {
  /** @param {cytoscape.NodeSingular} node */
  const frame = (node) => ({ ...node.data(), ...node.position() });
  cy.batch(() => {
    for (const edge of edges.filter("[weights]").edges()) {
      edge.data(curveOf(frame(edge.source()), frame(edge.target()), edge.data("type")));
    }
  });
}

/** Lets the cards travel to their places from earlier ones. @param {ReturnType<typeof places>} earlier */
export function glideFrom(earlier) {
  if (prefersStillness()) return;
  const [ends, start] = [places(), performance.now()];
  const step = () => {
    const left = Math.max(1 - (performance.now() - start) / GLIDE_MILLISECONDS, 0) ** 3;
    cards().positions((node) => {
      const end = ends.get(node.id()) ?? node.position();
      const from = earlier.get(node.id()) ?? end;
      return { x: end.x + (from.x - end.x) * left, y: end.y + (from.y - end.y) * left };
    });
    bend(cy.edges());
    gliding = left ? requestAnimationFrame(step) : 0;
  };
  destinations = ends;
  step();
}

cy.on("drag", "node", ({ target }) => bend(target.connectedEdges()));
