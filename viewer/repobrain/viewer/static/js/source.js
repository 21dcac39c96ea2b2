// Source: a few lines in the panel, and the whole file in a pane, with the change behind each line.

import { call } from "./api.js";
import { choose } from "./detail.js";
import { byId, fill, h } from "./dom.js";
import { editorLink } from "./editors.js";
import * as scene from "./scene.js";
import { explainLine } from "./why.js";
import { button, explain, failure } from "./widgets.js";

const pane = byId("source");
/** The node whose file the pane shows. */
let shown = "";

/** @param {Api.SourceListing["lines"][number]} runs */
const code = (runs) =>
  runs.map(([style, text]) => (style ? h("span", { class: style }, text) : text));

/** A node's first lines. @param {string} id */
export async function excerpt(id) {
  try {
    /** @type {Api.SourceListing} */
    const { lines, first_line: first, cut } = await call("picture_source", { id });
    const indent = lines[0]?.[0]?.[1].match(/^[ \t]*/)?.[0] ?? "";
    for (const [run] of lines)
      if (run?.[1].startsWith(indent)) run[1] = run[1].slice(indent.length);
    const numbered = lines.map((runs, n) => h("div", { "data-line": first + n }, code(runs), "\n"));
    return h("pre.source", { tabindex: 0 }, numbered, cut && "…");
  } catch (error) {
    return h("p.facts", {}, explain(error));
  }
}

/** @param {Api.Stretch} stretch */
function origin({ node, author, date }) {
  if (!node) return h("span.origin", {}, "Not committed yet");
  const title = `${node.label}\n${author}, ${date}`;
  const attributes = { type: "button", title, onclick: () => choose(node.id) };
  return h("button.origin", attributes, h("time", {}, date), node.label);
}

/** @param {string} id @param {HTMLElement[]} rows @param {HTMLElement} remark */
async function addOrigins(id, rows, remark) {
  try {
    /** @type {{stretches: Api.Stretch[]}} */
    const { stretches } = await call("picture_blame", { id });
    for (const stretch of stretches) {
      const first = rows[stretch.line - 1];
      first?.classList.add("first");
      first?.firstElementChild?.replaceWith(origin(stretch));
      const title = stretch.node && `${stretch.node.label}\n${stretch.author}, ${stretch.date}`;
      for (const row of rows.slice(stretch.line, stretch.line + stretch.count - 1)) {
        row.firstElementChild?.setAttribute("title", title ?? "");
      }
    }
  } catch (error) {
    fill(remark, explain(error));
  }
}

/** @param {string} id @param {boolean} [inPlace] Whether to stay where the reader is. */
export async function showSource(id, inPlace = false) {
  shown = id;
  const close = button("Close", closeSource);
  try {
    /** @type {Api.SourceListing} */
    const { path, file, lines, span } = await call("picture_source", { id, whole: true });
    if (shown !== id) return;
    const { scrollTop = 0, scrollLeft = 0 } = pane.querySelector("pre") ?? {};
    const rows = lines.map((runs, n) => {
      const isOwn = span[1] > 1 && n + 1 >= span[0] && n + 1 <= span[1];
      const asks = { title: "Why is this line as it is?", onclick: () => explainLine(path, n + 1) };
      const number = h("span.line", { "data-line": n + 1, ...asks });
      const text = h("span", {}, code(runs), "\n");
      return h(isOwn ? "div.own" : "div", {}, h("span.origin"), number, text);
    });
    const [listing, remark] = [h("pre.listing", { tabindex: 0 }, rows), h("span.facts")];
    const bar = h("div.bar", {}, h("h2", {}, path), remark, editorLink(file, span[0]), close);
    fill(pane, bar, listing).hidden = false;
    if (inPlace) Object.assign(listing, { scrollTop, scrollLeft });
    else {
      listing.scrollTop = (rows[span[0] - 1]?.offsetTop ?? 0) - listing.clientHeight / 6;
      listing.focus();
    }
    await addOrigins(id, rows, remark);
  } catch (error) {
    if (shown === id) fill(pane, h("div.bar", {}, failure(error), close)).hidden = false;
  }
}

export const refreshSource = () => shown && showSource(shown, true);

/** Returns whether it was open. */
export function closeSource() {
  if (!shown) return false;
  shown = "";
  fill(pane).hidden = true;
  byId("graph").focus();
  return true;
}

export const startSource = () => scene.events.addEventListener("entered", closeSource);
