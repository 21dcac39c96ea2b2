// The commands, with their keys and buttons.

import { newConversation } from "./ask.js";
import * as camera from "./camera.js";
import { choose } from "./detail.js";
import { byId, fill, h } from "./dom.js";
import { exportPng } from "./export.js";
import * as graph from "./graph.js";
import { hasSource, LAYERS } from "./kinds.js";
import { toggleLayer } from "./legend.js";
import * as scene from "./scene.js";
import { closeSource, showSource } from "./source.js";
import { switchTheme } from "./theme.js";
import { VIEWS } from "./views.js";
import { button } from "./widgets.js";

const ZOOM_STEP = 1.25;
const help = /** @type {HTMLDialogElement} */ (byId("keys"));
const { selection } = scene;

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @type {{key: string, does: string, on?: string[], run: () => unknown}[]} */
const COMMANDS = [
  { key: "/", does: "Search", run: () => byId("search").focus() },
  { key: "A", does: "Ask", run: () => byId("question").focus() },
  { key: "N", does: "New conversation", on: ["new"], run: newConversation },
  { key: "O", does: "Map", on: ["home", "view-map"], run: VIEWS.map },
  { key: "D", does: "Decisions", on: ["view-decisions"], run: VIEWS.decisions },
  { key: "C", does: "My change", on: ["view-change"], run: VIEWS.change },
  {
    key: "X",
    does: "Expand the selected node",
    run: () => selection.id && scene.expand(selection.id),
  },
  { key: "S", does: "Read its source", run: readSource },
  { key: "Backspace", does: "Go back", on: ["back"], run: () => closeSource() || scene.back() },
  { key: "F", does: "Fit", on: ["fit"], run: () => camera.fit() },
  { key: "+", does: "Zoom in", on: ["zoom-in"], run: () => camera.zoomBy(ZOOM_STEP) },
  { key: "-", does: "Zoom out", on: ["zoom-out"], run: () => camera.zoomBy(1 / ZOOM_STEP) },
  { key: "T", does: "Light or dark", on: ["theme"], run: switchTheme },
  { key: "E", does: "Export as PNG", on: ["export"], run: exportPng },
  { key: "?", does: "This list", on: ["help"], run: () => help.showModal() },
];

function readSource() {
  if (hasSource({ kind: selection.id.split(":")[0] })) showSource(selection.id);
}

/** Selects the nearest card in a direction. @param {[number, number]} direction */
function move([right, down]) {
  const cards = graph.cards().not(".hidden");
  const from = graph.cy.getElementById(selection.id);
  const distance = (/** @type {cytoscape.NodeSingular} */ card) => {
    const [x, y] = [card.position().x - from.position().x, card.position().y - from.position().y];
    const [along, across] = [x * right + y * down, Math.abs(x * down + y * right)];
    return along > 1 ? along + 3 * across : Infinity;
  };
  const start = cards.filter(".focus")[0] ?? cards[0];
  const next = from.empty() ? start : cards.min(distance).ele;
  if (!next) return;
  byId("graph").focus();
  camera.reveal(next);
  choose(next.id());
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  const isTyping = target.matches("input, textarea");
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest("dialog")) return;
  if (event.key === "Escape") return isTyping ? byId("graph").focus() : closeSource() || choose("");
  if (isTyping || target.matches("main select, main option, header option")) return;
  // Arrows scroll what can be scrolled. The switcher opens with Space or Enter.
  const scrolls = target.closest("pre, #decisions") || scene.current().view === "decisions";
  const command = COMMANDS.find(({ key }) => key.toLowerCase() === event.key.toLowerCase());
  const layer = LAYERS[Number(event.key) - 1];
  const opens = target.matches("#graph, body") && event.key === "Enter" && selection.id;
  if (command) command.run();
  else if (layer) toggleLayer(layer);
  else if (ARROWS[event.key] && !scrolls) move(ARROWS[event.key]);
  else if (opens) scene.open(selection.id);
  else return;
  event.preventDefault();
}

export function startKeys() {
  document.addEventListener("keydown", onKey);
  for (const { on = [], run } of COMMANDS) {
    for (const id of on) byId(id).addEventListener("click", () => run());
  }
  const keys = [
    { key: "← ↑ ↓ →", does: "Select the next node" },
    { key: "Enter", does: "Open the selected node" },
    { key: "1 – 4", does: "Show or hide a layer" },
    ...COMMANDS,
  ].flatMap(({ key, does }) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, does)]);
  fill(
    help,
    h("dl", {}, keys),
    button("Close", () => help.close()),
  );
}
