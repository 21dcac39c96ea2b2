// Which stretch of the canvas is in sight.

import { prefersStillness } from "./dom.js";
import { cy, GLIDE_MILLISECONDS, places } from "./graph.js";
import { COLUMN } from "./layout.js";

const MARGIN = { x: 28, top: 60, bottom: 70 };
const LARGEST_FIT = 1.2;
const READABLE_ZOOM = 0.8;
const SMALLEST_OPENING_ZOOM = 0.55;

/** @typedef {{zoom: number, pan: cytoscape.Position}} View */

/** @returns {View} */
export const view = () => ({ zoom: cy.zoom(), pan: { ...cy.pan() } });
let opening = view();
/** Whether the camera has moved since the picture opened. */
export const isSteered = () => JSON.stringify(view()) !== JSON.stringify(opening);

/** @param {View} next @param {boolean} glide */
export function look(next, glide) {
  cy.stop();
  if (glide && !prefersStillness())
    cy.animate(next, { duration: GLIDE_MILLISECONDS, easing: "ease-in-out-cubic" });
  else cy.viewport(next);
}

/** @param {cytoscape.Position} point @param {number} zoom */
function viewOn(point, zoom) {
  const middle = (cy.height() + MARGIN.top - MARGIN.bottom) / 2;
  return { zoom, pan: { x: cy.width() / 2 - point.x * zoom, y: middle - point.y * zoom } };
}

function viewOnAll() {
  const nodes = cy.nodes().not(".hidden");
  if (nodes.empty()) return view();
  // Labels lie inside their cards, and measuring them is slow.
  const box = nodes.boundingBox({ includeLabels: false });
  const room = { w: cy.width() - 2 * MARGIN.x, h: cy.height() - MARGIN.top - MARGIN.bottom };
  const zoom = Math.max(Math.min(room.w / box.w, room.h / box.h, LARGEST_FIT), cy.minZoom());
  return viewOn({ x: box.x1 + box.w / 2, y: box.y1 + box.h / 2 }, zoom);
}

/** The first columns, from their tops. */
function viewOnStart() {
  const { x1, y1 } = cy.nodes().not(".hidden").boundingBox({ includeLabels: false });
  const zoom = READABLE_ZOOM;
  return { zoom, pan: { x: MARGIN.x - x1 * zoom, y: MARGIN.top - y1 * zoom } };
}

export const fit = (glide = true) => look(viewOnAll(), glide);

/** Shows all, unless no label could then be read. */
export function open() {
  const [all, focus] = [viewOnAll(), cy.nodes(".focus")];
  if (all.zoom >= SMALLEST_OPENING_ZOOM) look(all, false);
  else if (focus.empty()) look(viewOnStart(), false);
  else {
    // Off centre, towards where most cards are.
    const middle = (cy.width() / 2 - all.pan.x) / all.zoom;
    const { x, y } = focus[0].position();
    const lean = Math.max(Math.min(middle - x, COLUMN), -COLUMN);
    look(viewOn({ x: x + lean, y }, READABLE_ZOOM), false);
  }
  opening = view();
}

/** @param {string} id */
export function flyTo(id) {
  const place = places().get(id);
  if (place) look(viewOn(place, Math.max(cy.zoom(), READABLE_ZOOM)), true);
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

/** After a resize, a picture that was fitted fits again; any other keeps its zoom and middle. */
export function followResizing() {
  let size = { x: cy.width(), y: cy.height() };
  cy.on("resize", () => {
    const grown = { x: (cy.width() - size.x) / 2, y: (cy.height() - size.y) / 2 };
    size = { x: cy.width(), y: cy.height() };
    if (!grown.x && !grown.y) return;
    if (isSteered()) cy.panBy(grown);
    else open();
  });
}
