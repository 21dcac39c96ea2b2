// Saving the picture, with its title and its legend.

import { call } from "./api.js";
import { FONT } from "./cards.js";
import { byId, h } from "./dom.js";
import * as graph from "./graph.js";
import { kindOf } from "./kinds.js";
import { entries } from "./legend.js";
import { projectName } from "./projects.js";
import { colour } from "./style.js";
import { explain, toast } from "./widgets.js";

const FRAME = { side: 48, top: 84, line: 26, bottom: 36 };
const NARROWEST = 560;
const MOST_PIXELS = 6000;

/** Each entry with its place under the picture. @param {CanvasRenderingContext2D} pen @param {number} width */
function legendLines(pen, width) {
  let [x, y] = [0, 0];
  return entries().map((entry) => {
    const room = pen.measureText(entry.name).width + 46;
    if (x + room > width && x) [x, y] = [0, y + FRAME.line];
    x += room;
    return { ...entry, x: x - room, y };
  });
}

/** @param {CanvasRenderingContext2D} pen @param {LegendEntry} entry */
function drawEntry(pen, { name, tone, kind, line }) {
  pen.strokeStyle = pen.fillStyle = colour(tone);
  pen.lineWidth = line ? 2 : 1.5;
  pen.setLineDash(line === "dashed" ? [4, 3] : []);
  if (kind || line) pen.stroke(new Path2D(kind ? kindOf(kind).icon : "M0 8h18"));
  else pen.fillRect(3, 3, 11, 11);
  pen.fillStyle = colour("muted");
  pen.fillText(name, 24, 13);
}

/** The whole picture, in base 64. */
async function png() {
  graph.spotlight("");
  const box = graph.cy.elements().not(".hidden").boundingBox();
  const scale = Math.min(2, MOST_PIXELS / Math.max(box.w, box.h));
  const image = new Image();
  image.src = graph.cy.png({ full: true, scale });
  await image.decode();
  const canvas = document.createElement("canvas");
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  // The frame's text stays readable, however small the picture has to be.
  const [width, height] = [Math.max(image.width / 2, NARROWEST), image.height / 2];
  pen.font = `13px ${FONT}`;
  const legend = legendLines(pen, width);
  const under = FRAME.top + height + FRAME.bottom;
  canvas.width = 2 * (width + 2 * FRAME.side);
  canvas.height = 2 * (under + (legend.at(-1)?.y ?? 0) + FRAME.line + FRAME.bottom / 2);
  pen.fillStyle = colour("canvas");
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(image, (canvas.width - image.width) / 2, 2 * FRAME.top);
  pen.scale(2, 2);
  pen.font = `600 20px ${FONT}`;
  pen.fillStyle = colour("ink");
  pen.fillText(`${projectName()}: ${byId("title").textContent}`, FRAME.side, 48, width);
  pen.font = `13px ${FONT}`;
  for (const entry of legend) {
    pen.setTransform(2, 0, 0, 2, 2 * (FRAME.side + entry.x), 2 * (under + entry.y));
    drawEntry(pen, entry);
  }
  return canvas.toDataURL().split(",")[1];
}

export async function exportPng() {
  if (graph.cards().not(".hidden").empty()) return toast("There is no picture here to export.");
  try {
    const base64 = await png();
    if ((await call("start")).saves_png) {
      return toast(`Saved as ${(await call("save_png", { base64 })).path}`);
    }
    h("a", { href: `data:image/png;base64,${base64}`, download: "repobrain.png" }).click();
  } catch (error) {
    toast(explain(error));
  }
}
