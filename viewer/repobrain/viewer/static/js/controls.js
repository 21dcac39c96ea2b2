// The mouse, the keyboard and the buttons around the canvas.

import { call } from "./api.js";
import { choose, chosenId } from "./detail.js";
import { byId, fill, h } from "./dom.js";
import * as graph from "./graph.js";
import { LAYERS } from "./kinds.js";
import { drawLayers, toggleLayer } from "./legend.js";
import * as scene from "./scene.js";
import { explain, showTab, toast } from "./widgets.js";

const ZOOM_STEP = 1.25;
const HOVER_MILLISECONDS = 160;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const help = /** @type {HTMLDialogElement} */ (byId("keys"));

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @type {{key: string, does: string, button?: string, run: () => unknown}[]} */
const COMMANDS = [
  { key: "/", does: "Search", run: () => byId("search").focus() },
  { key: "A", does: "Ask", run: () => byId("question").focus() },
  { key: "X", does: "Expand the selected node", run: () => chosenId() && scene.expand(chosenId()) },
  { key: "Backspace", does: "Go back", button: "back", run: scene.back },
  { key: "O", does: "Overview", button: "home", run: () => choose("").then(scene.showOverview) },
  { key: "F", does: "Fit", button: "fit", run: () => graph.fit() },
  { key: "+", does: "Zoom in", button: "zoom-in", run: () => graph.zoomBy(ZOOM_STEP) },
  { key: "-", does: "Zoom out", button: "zoom-out", run: () => graph.zoomBy(1 / ZOOM_STEP) },
  { key: "T", does: "Light or dark", button: "theme", run: () => setTheme(!isDark()) },
  { key: "E", does: "Export as PNG", button: "export", run: exportPng },
  { key: "?", does: "This list", button: "help", run: () => help.showModal() },
];

const isDark = () => document.documentElement.dataset.theme === "dark";

/** @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  graph.restyle();
}

async function exportPng() {
  if (graph.cards().not(".hidden").empty()) return toast("There is nothing to export.");
  const base64 = graph.png();
  try {
    if ((await call("start")).saves_png) {
      return toast(`Saved as ${(await call("save_png", { base64 })).path}`);
    }
  } catch (error) {
    return toast(explain(error));
  }
  h("a", { href: `data:image/png;base64,${base64}`, download: "repobrain.png" }).click();
}

/** Selects the nearest card in a direction. @param {[number, number]} direction */
function move([right, down]) {
  const cards = graph.cards().not(".hidden");
  const from = graph.cy.getElementById(chosenId());
  const distance = (/** @type {cytoscape.NodeSingular} */ card) => {
    const [x, y] = [card.position().x - from.position().x, card.position().y - from.position().y];
    const [along, across] = [x * right + y * down, Math.abs(x * down + y * right)];
    return along > 1 ? along + 3 * across : Infinity;
  };
  const start = cards.filter(".focus")[0] ?? cards[0];
  const next = from.empty() ? start : cards.min(distance).ele;
  if (!next) return;
  graph.reveal(next);
  choose(next.id());
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.ctrlKey || event.metaKey || event.altKey || help.open) return;
  if (event.key === "Escape") return target.matches("input") ? byId("graph").focus() : choose("");
  if (target.matches("input, select")) return;
  const onCanvas = target.matches("#graph, body");
  const command = COMMANDS.find(({ key }) => key.toLowerCase() === event.key.toLowerCase());
  const layer = LAYERS[Number(event.key) - 1];
  if (command) command.run();
  else if (layer) toggleLayer(layer);
  else if (onCanvas && ARROWS[event.key]) move(ARROWS[event.key]);
  else if (onCanvas && event.key === "Enter" && chosenId()) scene.showAround(chosenId());
  else return;
  event.preventDefault();
}

function listenToCanvas() {
  const { cy } = graph;
  let hovering = 0;
  cy.on("tap", ({ target }) => {
    byId("graph").focus({ preventScroll: true });
    choose(target === cy ? "" : target.id());
  });
  let size = { x: cy.width(), y: cy.height() };
  cy.on("resize", () => {
    if (cy.width() !== size.x || cy.height() !== size.y) graph.open();
    size = { x: cy.width(), y: cy.height() };
  });
  cy.on("dbltap", "node", ({ target }) => scene.expand(target.id()));
  cy.on("mouseover", "node", ({ target }) => {
    const { label, detail } = target.data("node");
    byId("graph").title = [label, detail].filter(Boolean).join("\n");
    byId("graph").style.cursor = "pointer";
    hovering = setTimeout(() => graph.spotlight(target.id()), HOVER_MILLISECONDS);
  });
  const leave = () => {
    clearTimeout(hovering);
    byId("graph").title = "";
    byId("graph").style.cursor = "";
    graph.spotlight("");
  };
  cy.on("mouseout", "node", leave);
  byId("graph").addEventListener("mouseleave", leave);
  scene.events.addEventListener("drawn", () => {
    leave();
    graph.mark("chosen", chosenId());
  });
}

export function startControls() {
  setTheme(systemIsDark.matches);
  systemIsDark.addEventListener("change", () => setTheme(systemIsDark.matches));
  drawLayers();
  listenToCanvas();
  document.addEventListener("keydown", onKey);
  for (const { button, run } of COMMANDS) if (button) byId(button).addEventListener("click", run);
  byId("more").addEventListener("click", scene.showMore);
  byId("ask-tab").addEventListener("click", () => showTab("ask"));
  byId("detail-tab").addEventListener("click", () => showTab("detail"));
  const keys = [
    { key: "← ↑ ↓ →", does: "Select the next node" },
    { key: "Enter", does: "Focus on the selected node" },
    { key: "1 – 4", does: "Show or hide a layer" },
    ...COMMANDS,
  ].flatMap(({ key, does }) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, does)]);
  fill(
    help,
    h("dl", {}, keys),
    h("button", { type: "button", onclick: () => help.close() }, "Close"),
  );
}
