// The search box.

import { call, scope } from "./api.js";
import { choose } from "./detail.js";
import { byId, fill, h } from "./dom.js";
import { showLayerOf } from "./legend.js";
import { enter } from "./projects.js";
import * as scene from "./scene.js";
import { explain, row } from "./widgets.js";

const TYPING_MILLISECONDS = 110;
const input = /** @type {HTMLInputElement} */ (byId("search"));
const list = byId("hits");
/** @type {Api.Card[]} */
let hits = [];
let active = 0;
let timer = 0;
let answered = "";

/** @param {boolean} open */
function setOpen(open) {
  list.hidden = !open;
  input.setAttribute("aria-expanded", String(open));
}

/** Names come at once, and the full text follows. Resolves when there is something to pick. */
async function find() {
  const [text, { project }] = [input.value.trim(), scope];
  if (!text) return setOpen(false);
  /** @param {boolean} byName */
  async function look(byName) {
    const asked = call("picture_find", { text, by_name: byName }, { project });
    const found = await asked.catch((error) => ({ nodes: [], error }));
    const isWanted = text === input.value.trim() && project === scope.project;
    if (isWanted && (found.nodes.length || !byName)) show(text, found);
    return isWanted;
  }
  if (!(await look(true))) return;
  const rest = look(false);
  if (answered !== text) await rest;
}

/** @param {string} text @param {{nodes: Api.Card[], error?: unknown}} found */
function show(text, found) {
  const pointedAt = answered === text ? hits[active]?.id : "";
  [hits, answered] = [found.nodes, text];
  const rows = hits.map((node, index) =>
    row(node, node.detail, {
      id: `hit-${index}`,
      role: "option",
      tabindex: -1,
      onclick: () => pick(node),
    }),
  );
  const none = found.error ? explain(found.error) : "Nothing matches. Try fewer or other words.";
  fill(list, rows.length ? rows : h("p.muted", {}, none));
  setOpen(document.activeElement === input);
  const kept = hits.findIndex((node) => node.id === pointedAt);
  activate(Math.max(kept, 0));
}

/** @param {number} index */
function activate(index) {
  active = (index + hits.length) % (hits.length || 1);
  for (const [at, option] of list.querySelectorAll(".row").entries()) {
    option.setAttribute("aria-selected", String(at === active));
    if (at === active) option.scrollIntoView({ block: "nearest" });
  }
  input.setAttribute("aria-activedescendant", `hit-${active}`);
}

/** @param {Api.Card} node */
async function pick(node) {
  input.value = "";
  clearSearch();
  byId("graph").focus();
  showLayerOf(node.kind);
  if (node.project && node.project !== scope.project) return enter(node.project, node.id);
  scope.member = "";
  await Promise.all([scene.open(node.id), choose(node.id)]);
}

/** Forgets the hits, which belong to one project. What is typed stays. */
export function clearSearch() {
  [hits, answered] = [[], ""];
  setOpen(false);
}

export function startSearch() {
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(find, TYPING_MILLISECONDS);
  });
  input.addEventListener("focus", find);
  input.addEventListener("blur", () => setOpen(false));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // or the box would blur
  input.addEventListener("keydown", async (event) => {
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      activate(active + (event.key === "ArrowDown" ? 1 : -1));
    } else if (event.key === "Enter" && !event.isComposing && input.value.trim()) {
      if (answered !== input.value.trim()) await find();
      if (answered === input.value.trim() && hits[active]) await pick(hits[active]);
    }
  });
}
