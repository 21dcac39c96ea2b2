// The size and text of each card, and the curve of each edge.

import { badgesOf, kindOf } from "./kinds.js";
import { COLUMN } from "./layout.js";

export const FONT = "Inter, system-ui, -apple-system, Segoe UI, sans-serif";
export const FONT_SIZE = 14;
export const PART = { width: 240, height: 112 };
const LINE = 18;
const WIDEST_TEXT = 184;
const ICON_AND_PADDING = 50;
const BADGE_ROOM = 9;
const REASON_ROOM = 62;
/** @type {Record<string, number>} */
const MOST_LINES = { memory: 5, decision: 4, note: 3, pr: 2, issue: 2, commit: 2, task: 2 };

const ruler = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);
ruler.font = `500 ${FONT_SIZE}px ${FONT}`;
/** @type {Map<string, number>} */
const widths = new Map();

/** Measuring whole strings would take most of the time of a large picture. @param {string} letter */
function letterWidth(letter) {
  if (!widths.has(letter)) widths.set(letter, ruler.measureText(letter).width);
  return widths.get(letter) ?? 0;
}

/** @param {Iterable<string>} text */
export const widthOf = (text) => [...text].reduce((sum, letter) => sum + letterWidth(letter), 0);

/** @param {string[]} letters @param {number} room */
function fitting(letters, room) {
  let count = 0;
  while (count < letters.length) {
    room -= letterWidth(letters[count]);
    if (room < 0) break;
    count++;
  }
  return Math.max(count, 1);
}

/** @param {string} text @param {number} mostLines */
export function wrap(text, mostLines, room = WIDEST_TEXT) {
  const lines = [];
  let rest = [...text.replace(/\s+/g, " ").trim()];
  while (rest.length) {
    const fits = fitting(rest, room);
    if (fits === rest.length) return [...lines, rest.join("")];
    if (lines.length === mostLines - 1) {
      const kept = rest.slice(0, fitting(rest, room - letterWidth("…")));
      return [...lines, `${kept.join("").trim()}…`];
    }
    const inNames = [".", "/", "_"].map((mark) => rest.lastIndexOf(mark, fits - 1));
    const hump = rest
      .slice(0, fits)
      .join("")
      .search(/[a-z][A-Z][^A-Z]*$/);
    const end =
      ([rest.lastIndexOf(" ", fits), ...inNames, hump].find((at) => at > 0) ?? fits - 1) + 1;
    lines.push(rest.slice(0, end).join("").trim());
    rest = rest.slice(end);
  }
  return lines;
}

/** A long name breaks after its scope, as the end says the most. @param {Api.Card} node */
function linesOf({ kind, label }) {
  if (MOST_LINES[kind]) return wrap(label, MOST_LINES[kind]);
  const cut = label.slice(0, -1).lastIndexOf(kindOf(kind).symbol ? "." : "/");
  if (cut < 0 || widthOf(label) <= WIDEST_TEXT) return wrap(label, 2);
  return [...wrap(label.slice(0, cut + 1), 1), ...wrap(label.slice(cut + 1), 1)];
}

/** @param {Api.Card} node @param {boolean} hasReason Whether a reason is written under it. */
export function cardOf(node, hasReason) {
  if (node.part) return { id: node.id, text: "", ...PART, shift: 0, above: 0, below: 0 };
  const lines = linesOf(node);
  const isMemory = Boolean(node.status);
  const textWidth = Math.max(0, ...lines.map((line) => widthOf(line)));
  const width = Math.ceil((isMemory ? WIDEST_TEXT : textWidth) + ICON_AND_PADDING);
  return {
    id: node.id,
    text: lines.join("\n"),
    width,
    height: Math.max(lines.length, 1) * LINE + (isMemory ? 26 : 16),
    shift: 35 + textWidth / 2 - width / 2,
    above: badgesOf(node).length ? BADGE_ROOM : 0,
    below: hasReason ? REASON_ROOM : 0,
  };
}

/** @typedef {{x: number, y: number, width: number, height: number}} Frame */

/** Cytoscape's terms for a curve from one card's side to another's. @param {Frame} from @param {Frame} to @param {string} type */
export function curveOf(from, to, type) {
  const [start, first, second, end] = pointsOf(from, to, type);
  const [dx, dy] = [end.x - start.x, end.y - start.y];
  const length = Math.hypot(dx, dy) || 1;
  const controls = [first, second].map(({ x, y }) => ({ x: x - start.x, y: y - start.y }));
  return {
    start: `${start.x - from.x}px ${start.y - from.y}px`,
    end: `${end.x - to.x}px ${end.y - to.y}px`,
    weights: controls.map(({ x, y }) => (x * dx + y * dy) / length ** 2),
    distances: controls.map(({ x, y }) => (y * dx - x * dy) / length),
  };
}

/** @param {Frame} from @param {Frame} to @param {string} type */
function pointsOf(from, to, type) {
  const sameColumn = Math.abs(to.x - from.x) < COLUMN / 2;
  const side = sameColumn || to.x > from.x ? 1 : -1;
  const end = { x: to.x + ((sameColumn ? 1 : -side) * to.width) / 2, y: to.y };
  if (type === "SUPERSEDES") {
    // It leaves downwards, through the room that is kept for its reason.
    const start = { x: from.x, y: from.y + from.height / 2 };
    const top = { x: to.x, y: to.y - to.height / 2 };
    const isUnder = sameColumn && top.y > start.y && top.y - start.y < 2.5 * REASON_ROOM;
    if (isUnder) return [start, { ...start, y: start.y + 9 }, { ...top, y: top.y - 9 }, top];
    const bend = { x: end.x + (sameColumn ? 90 : -side * 60), y: end.y };
    return [start, { ...start, y: start.y + REASON_ROOM * 1.4 }, bend, end];
  }
  const start = { x: from.x + (side * from.width) / 2, y: from.y };
  const reach = (end.x - start.x) * 0.35;
  const arc = Math.max(start.x, end.x) + Math.min(16 + Math.abs(to.y - from.y) / 9, 48);
  const [out, back] = sameColumn ? [arc, arc] : [start.x + reach, end.x - reach];
  return [start, { x: out, y: start.y }, { x: back, y: end.y }, end];
}
