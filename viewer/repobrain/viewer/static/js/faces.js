// The face of a part on the map. A Cytoscape label has one size and colour, and this needs three.

import { FONT, FONT_SIZE, PART, wrap } from "./cards.js";
import { kindOf } from "./kinds.js";

// Encoding the faces is most of the time that a map takes to draw.
const SHARPNESS = devicePixelRatio > 1 ? 2.5 : 1.5;
const PADDING = 13;
const SMALL = 12.5;
const BOLD = 1.12; // how much wider it runs
const MOST_KEPT = 400;
/** @type {Map<string, string>} */
const drawn = new Map();

/** @typedef {{ink: string, muted: string, tone: string}} Inks */

/** @param {string} text @param {number} lines @param {number} size @param {number} less */
const fitted = (text, lines, size, less = 0) =>
  wrap(text, lines, ((PART.width - 2 * PADDING - less) * FONT_SIZE) / size);

/** A long path loses its start, as its end says the most. @param {string} label */
function titleOf(label) {
  const fits = (/** @type {string} */ text) => fitted(text, 2, 14.5 * BOLD, 22).length < 2;
  const tails = label.split(/(?<=\/)(?=.)/).map((_, at, all) => all.slice(at).join(""));
  const titles = tails.map((tail, at) => (at ? `…/${tail}` : tail));
  return titles.find(fits) ?? fitted(tails.at(-1) ?? "", 1, 14.5 * BOLD, 22)[0];
}

/** @param {Api.Card} node @param {string} note @param {Inks} inks */
function paint({ kind, label, part }, note, { ink, muted, tone }) {
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [PART.width * SHARPNESS, PART.height * SHARPNESS];
  const options = { willReadFrequently: true };
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", options));
  /** @param {string} text @param {number} x @param {number} y @param {string} font @param {string} fill */
  function write(text, x, y, font, fill) {
    [pen.font, pen.fillStyle] = [`${font} ${FONT}`, fill];
    pen.fillText(text, x, y);
    return pen.measureText(text).width;
  }
  pen.scale(SHARPNESS, SHARPNESS);
  write(titleOf(label), PADDING + 23, 24, "600 14.5px", ink);
  const said = part?.purpose || part?.names || "";
  for (const [at, line] of fitted(said, 3, SMALL).entries()) {
    write(line, PADDING, 44 + 16 * at, `${SMALL}px`, part?.purpose ? ink : muted);
  }
  pen.textAlign = "right";
  const taken = write(part?.size ?? "", PART.width - PADDING, PART.height - 12, "12px", muted);
  pen.textAlign = "left";
  write(
    fitted(note, 1, 12 * BOLD, taken + 8)[0] ?? "",
    PADDING,
    PART.height - 12,
    "600 12px",
    tone,
  );
  pen.translate(PADDING, 11);
  Object.assign(pen, { strokeStyle: tone, lineWidth: 1.5, lineJoin: "round" });
  pen.stroke(new Path2D(kindOf(kind).icon));
  return canvas.toDataURL();
}

/** As an image's address. @param {Api.Card} node @param {string} note @param {Inks} inks */
export function faceOf(node, note, inks) {
  const key = JSON.stringify([node, note, inks]);
  if (drawn.size > MOST_KEPT) drawn.clear();
  if (!drawn.has(key)) drawn.set(key, paint(node, note, inks));
  return drawn.get(key);
}
