// The mouse on the canvas, and the panel's tabs.

import { followResizing } from "./camera.js";
import { choose } from "./detail.js";
import { byId } from "./dom.js";
import * as graph from "./graph.js";
import { drawLayers } from "./legend.js";
import * as scene from "./scene.js";
import { showTab } from "./widgets.js";

const HOVER_MILLISECONDS = 160;

function listenToCanvas() {
  const { cy } = graph;
  let hovering = 0;
  cy.on("tap", ({ target }) => {
    byId("graph").focus({ preventScroll: true });
    const id = target === cy ? "" : target.isEdge() ? target.data("node") : target.id();
    if (id === undefined) return;
    if (id !== scene.selection.id) choose(id);
    else if (id) showTab("detail");
  });
  cy.on("dbltap", "node", ({ target }) => scene.expand(target.id()));
  cy.on("mouseover", "node", ({ target }) => {
    const { label, detail, part } = target.data("node");
    const lines = part ? [detail, part.purpose, "Double-click to open"] : [label, detail];
    byId("graph").title = lines.filter(Boolean).join("\n");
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
    graph.mark("chosen", scene.selection.id);
  });
}

export function startControls() {
  drawLayers();
  listenToCanvas();
  followResizing();
  scene.events.addEventListener("returned", () => choose(scene.selection.id));
  // A folder that is opened is described by its map.
  scene.events.addEventListener("entered", () => {
    if (scene.selection.id === `folder:${scene.current().input?.folder}`) choose("");
  });
  byId("ask-tab").addEventListener("click", () => showTab("ask"));
  byId("detail-tab").addEventListener("click", () => showTab("detail"));
}
