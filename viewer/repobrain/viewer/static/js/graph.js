// The canvas: draws a picture, and keeps every card where it is while the picture changes.

import { cardOf, curveOf, wrap } from "./cards.js";
import { byId, prefersStillness } from "./dom.js";
import { kindOf } from "./kinds.js";
import { arrange, COLUMN, dispensable } from "./layout.js";
import { colour, lookOf, stylesheet } from "./style.js";

const MARGIN = { x: 36, top: 64, bottom: 76 };
const LARGEST_FIT = 1.2;
const READABLE_ZOOM = 0.8;
const SMALLEST_OPENING_ZOOM = 0.55;
const CROWD = 120;
const GLIDE_MILLISECONDS = 380;
const FLASH_MILLISECONDS = 1100;

export const cy = cytoscape({
  container: byId("graph"),
  style: stylesheet(),
  minZoom: 0.1,
  maxZoom: 2.5,
  autounselectify: true,
  boxSelectionEnabled: false,
});

/** @type {Picture} */
let shown = { nodes: [], edges: [] };
/** @type {Set<string>} */
export const hiddenLayers = new Set();
export const picture = () => shown;
export const cards = () => cy.nodes().not(".heading");

/** @param {PictureEdge} edge */
const edgeId = ({ source, type, target }) => JSON.stringify([source, type, target]);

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
  // A card that has grown no longer fits its place.
  const kept = boxes.flatMap(({ id, height, below }) => {
    const [at, old] = [fixed.get(id), cy.getElementById(id).data()];
    return at && !(old?.height < height || old?.below < below) ? [{ id, at }] : [];
  });
  const at = arrange(boxes, shown, new Map(kept.map((card) => [card.id, card.at])));
  const frames = new Map(boxes.map((box) => [box.id, { ...box, x: 0, y: 0, ...at.get(box.id) }]));
  const frame = (/** @type {string} */ id) => /** @type {any} */ (frames.get(id));
  const kinds = new Map(shown.nodes.map((node) => [node.id, kindOf(node.kind)]));

  const nodes = shown.nodes.map((node, index) => ({
    data: { ...boxes[index], look: lookOf(node), layer: kindOf(node.kind).layer, node },
    position: at.get(node.id),
    classes: node.id === shown.focus ? "focus" : "",
  }));
  const isFar = (/** @type {PictureEdge} */ { source, target }) =>
    Math.round(Math.abs(frame(source).x - frame(target).x) / COLUMN) !== 1;
  const isCrowded = nodes.length > CROWD;
  const latent = dispensable(shown.edges, isFar);
  // Passing behind the overview's functions, it would seem to be about one of them.
  for (const edge of shown.columns ? shown.edges : []) {
    if (edge.type === "ABOUT" && isFar(edge)) latent.add(edge);
  }
  const links = shown.edges.map((edge) => {
    const [from, to] = [frame(edge.source), frame(edge.target)];
    const isStraight = isCrowded && isFar(edge) && !edge.reason;
    const reason = reasons.get(edge.source) === edge ? edge.reason || "supersedes" : "";
    const data = {
      ...edge,
      ...(isStraight ? {} : curveOf(from, to, edge.type)),
      id: edgeId(edge),
      tone: kinds.get(edge.source)?.tone,
      width: 1.2 + 2.4 * (edge.weight ?? 0),
      text: wrap(reason, 2, 250).join("\n"),
    };
    const far = isStraight ? "straight" : "far";
    return { data, classes: latent.has(edge) ? "latent" : isFar(edge) ? far : "" };
  });
  replaceElements([...nodes, ...headings(shown, frame), ...links]);
  if (hiddenLayers.size) applyLayers();
  if (fixed.size) flash(cards().filter((node) => !fixed.has(node.id())));
}

/** @param {Picture} drawn @param {(id: string) => any} frame */
function headings({ columns = [] }, frame) {
  const tops = columns.flatMap(({ ids }) => ids.flatMap((id) => frame(id) ?? []));
  const y = Math.min(...tops.map((card) => card.y - card.height / 2)) - 34;
  return columns.map(({ title, layer }, index) => ({
    data: {
      id: `heading ${index}`,
      text: title.toUpperCase(),
      layer,
      width: 1,
      height: 1,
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
        for (const name of ["focus", "far", "straight", "latent"])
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

export const restyle = () => cy.style(stylesheet());

/** @param {{zoom: number, pan: cytoscape.Position}} camera @param {boolean} glide */
export function look(camera, glide) {
  cy.stop();
  if (glide && !prefersStillness())
    cy.animate(camera, { duration: GLIDE_MILLISECONDS, easing: "ease-in-out-cubic" });
  else cy.viewport(camera);
}

/** @param {cytoscape.Position} point @param {number} zoom */
function cameraOn(point, zoom) {
  const middle = (cy.height() + MARGIN.top - MARGIN.bottom) / 2;
  return { zoom, pan: { x: cy.width() / 2 - point.x * zoom, y: middle - point.y * zoom } };
}

function cameraOnAll() {
  if (cy.nodes().not(".hidden").empty()) return { zoom: cy.zoom(), pan: cy.pan() };
  const box = cy.nodes().not(".hidden").boundingBox();
  const room = { w: cy.width() - 2 * MARGIN.x, h: cy.height() - MARGIN.top - MARGIN.bottom };
  const zoom = Math.max(Math.min(room.w / box.w, room.h / box.h, LARGEST_FIT), cy.minZoom());
  return cameraOn({ x: box.x1 + box.w / 2, y: box.y1 + box.h / 2 }, zoom);
}

export const fit = () => look(cameraOnAll(), true);

/** Shows all, unless no label could then be read. */
export function open() {
  const [all, focus] = [cameraOnAll(), cy.nodes(".focus")];
  const isReadable = all.zoom >= SMALLEST_OPENING_ZOOM || focus.empty();
  if (isReadable) return look(all, false);
  // Off centre, towards where most cards are.
  const middle = (cy.width() / 2 - all.pan.x) / all.zoom;
  const { x, y } = focus[0].position();
  const lean = Math.max(Math.min(middle - x, COLUMN), -COLUMN);
  look(cameraOn({ x: x + lean, y }, READABLE_ZOOM), false);
}

/** @param {string} id */
export function flyTo(id) {
  const place = places().get(id);
  if (place) look(cameraOn(place, Math.max(cy.zoom(), READABLE_ZOOM)), true);
}

/** Moves no further than it takes to bring them into sight. @param {cytoscape.NodeCollection} nodes */
export function reveal(nodes) {
  if (nodes.empty()) return;
  const box = nodes.renderedBoundingBox();
  const [right, bottom] = [cy.width() - MARGIN.x / 2, cy.height() - MARGIN.bottom];
  if (box.w > right - MARGIN.x || box.h > bottom - MARGIN.top) return fit();
  const x = Math.max(MARGIN.x / 2 - box.x1, 0) + Math.min(right - box.x2, 0);
  const y = Math.max(MARGIN.top - box.y1, 0) + Math.min(bottom - box.y2, 0);
  if (x || y) look({ zoom: cy.zoom(), pan: { x: cy.pan().x + x, y: cy.pan().y + y } }, true);
}

/** @param {number} factor */
export function zoomBy(factor) {
  cy.zoom({
    level: cy.zoom() * factor,
    renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 },
  });
}

/** Marks one node with a class, or none. @param {string} name @param {string} id */
export function mark(name, id) {
  cy.nodes(`.${name}`).removeClass(name);
  cy.getElementById(id).addClass(name);
}

/** Lets one node and its neighbours stand out; with "", all alike. @param {string} id */
export function spotlight(id) {
  const node = cy.getElementById(id);
  cy.batch(() => {
    cy.elements(".dim, .lit").removeClass("dim lit");
    if (node.empty()) return;
    cy.elements().not(node.closedNeighborhood()).not(".heading").addClass("dim");
    node.connectedEdges().addClass("lit");
  });
}

/** The whole picture, in base 64. */
export function png() {
  spotlight("");
  // A frame of empty room, as Cytoscape crops to the elements.
  const box = cy.nodes().not(".hidden").boundingBox();
  const corners = [
    { x: box.x1 - 48, y: box.y1 - 40 },
    { x: box.x2 + 48, y: box.y2 + 40 },
  ];
  const data = { text: "", width: 1, height: 1, shift: 0 };
  const frame = cy.add(
    corners.map((position) => ({ data: { ...data }, position, classes: "heading" })),
  );
  const scale = Math.min(2, 6000 / Math.max(box.w, box.h));
  const image = cy.png({ output: "base64", full: true, scale, bg: colour("canvas") });
  frame.remove();
  return image;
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
