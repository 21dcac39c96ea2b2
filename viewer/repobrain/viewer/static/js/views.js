// The three views, and the bar above the canvas that says where one is.

import { scope } from "./api.js";
import { choose, listAll } from "./detail.js";
import { byId, fill, h } from "./dom.js";
import * as graph from "./graph.js";
import * as scene from "./scene.js";
import { button, hideState, showState, showTab, toast } from "./widgets.js";

const MOST_PARTS = 60;

/** @param {scene.Scene["view"]} view @param {string} title @param {string} tool */
const show = (view, title, tool) => scene.go({ view, title, tool, extra: [] });

export const VIEWS = {
  map: () => Promise.all([scene.showMap(), choose("")]),
  decisions: () => Promise.all([show("decisions", "Decisions", "picture_decisions"), choose("")]),
  change: () => Promise.all([show("change", "My change", "picture_change"), choose("")]),
};

/** The folders above a map lead back up. @param {string} folder */
function crumbs(folder) {
  const names = folder === "." ? [] : folder.split("/");
  return ["Map", ...names].flatMap((name, at) => {
    const above = names.slice(0, at).join("/") || ".";
    const up = () => Promise.all([scene.showMap(above, undefined, scope.member), choose("")]);
    return at === names.length ? [name] : [button(name, up, "link"), " / "];
  });
}

/** What stands in for a picture with no cards. @param {scene.Scene} empty */
function showEmpty({ view, input }) {
  if (view === "change" && scene.content().files) {
    return showState("No code is changed", "Only comments or spacing differ from the last commit.");
  }
  if (view === "change") {
    return showState(
      "Nothing is changed",
      "Save a file, and what it breaks and reaches appears here. This compares your files with the last commit.",
    );
  }
  if (input?.folder === ".") {
    return showState(
      "Nothing to draw yet",
      'Run `repobrain ingest .` in a repository that has code or commits, or `repobrain remember "…"` to store a decision. It will appear here.',
    );
  }
  const name = String(input?.id ?? input?.folder).replace(/^\w+:/, "");
  showState(
    "This is no longer here",
    `${name} was removed, or was renamed and rewritten at once.`,
    h("div.actions", {}, button("Show the map", VIEWS.map, "primary"), button("Search", search)),
  );
}

const search = () => byId("search").focus();

function onDrawn() {
  const [now, { focus, omitted = 0 }] = [scene.current(), scene.content()];
  const { nodes } = graph.picture();
  document.body.dataset.view = now.view ?? "";
  for (const view of Object.keys(VIEWS)) {
    byId(`view-${view}`).setAttribute("aria-pressed", String(view === now.view));
  }
  const title = now.title ?? nodes.find((node) => node.id === focus)?.label ?? "";
  fill(byId("title"), now.view === "map" ? crumbs(now.input?.folder) : title);
  byId("back").toggleAttribute("disabled", !scene.canGoBack());
  const what = now.view === "map" ? "smaller" : "more";
  byId("more").hidden = !omitted;
  byId("more").textContent = `${omitted.toLocaleString("en")} ${what} not shown`;
  if (nodes.length || !now.tool || now.view === "decisions") hideState();
  else showEmpty(now);
}

function onEntered() {
  const { view, input } = scene.current();
  const hasSummary =
    scene.content().counts?.members ||
    view === "change" ||
    (view === "map" && input?.folder !== ".");
  if (hasSummary) showTab("detail");
}

/** Hundreds of cards are a wall, so a node's neighbours are listed instead. */
function showMore() {
  const [{ view, input, member }, { focus = "" }] = [scene.current(), scene.content()];
  if (view === "map") scene.showMap(input?.folder, (input?.limit ?? 0) + MOST_PARTS, member);
  else listAll(focus);
}

export function startViews() {
  let lastMove = "";
  scene.events.addEventListener("drawn", () => {
    onDrawn();
    const { moved = "" } = scene.content();
    if (moved && moved !== lastMove) toast(moved);
    lastMove = moved;
  });
  scene.events.addEventListener("entered", onEntered);
  byId("more").addEventListener("click", showMore);
}
