// The search box.

import { call } from "./api.js";
import { choose } from "./detail.js";
import { byId, fill, h } from "./dom.js";
import { showAround } from "./scene.js";
import { explain, row } from "./widgets.js";

const TYPING_MILLISECONDS = 110;
const input = /** @type {HTMLInputElement} */ (byId("search"));
const list = byId("hits");
/** @type {PictureNode[]} */
let hits = [];
let active = 0;
let timer = 0;
let answered = "";

/** @param {boolean} open */
function setOpen(open) {
  list.hidden = !open;
  input.setAttribute("aria-expanded", String(open));
}

async function find() {
  const text = input.value.trim();
  if (!text) return setOpen(false);
  const found = await call("picture_find", { text }).catch((error) => ({ nodes: [], error }));
  if (text !== input.value.trim()) return;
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
  activate(0);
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

/** @param {PictureNode} node */
async function pick(node) {
  input.value = "";
  byId("graph").focus();
  await showAround(node.id);
  await choose(node.id);
}

export function startSearch() {
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(find, TYPING_MILLISECONDS);
  });
  input.addEventListener("blur", () => setOpen(false));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // or the box would blur
  input.addEventListener("keydown", async (event) => {
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      activate(active + (event.key === "ArrowDown" ? 1 : -1));
    } else if (event.key === "Enter" && !event.isComposing && input.value.trim()) {
      if (answered !== input.value.trim()) await find();
      if (hits[active]) await pick(hits[active]);
    }
  });
}
