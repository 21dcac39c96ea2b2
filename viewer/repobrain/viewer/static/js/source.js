// Source: a few lines in the panel, and the whole file in a pane, with the change behind each line.

import { call } from "./api.js";
import { choose } from "./detail.js";
import { byId, fill, h } from "./dom.js";
import { editorLink } from "./editors.js";
import { hasSource } from "./kinds.js";
import * as scene from "./scene.js";
import { explainLine } from "./why.js";
import { button, explain, failure } from "./widgets.js";

const pane = byId("source");
/** The node whose file the pane shows, and the marked line. */
export const reading = { id: "", line: 0 };
const announce = () => scene.events.dispatchEvent(new Event("read"));

/** In an element of its own, from whose edge tabs count. @param {Api.SourceListing["lines"][number]} runs */
const code = (runs) =>
  h(
    "span.text",
    {},
    runs.map(([style, text]) => (style ? h("span", { class: style }, text) : text)),
  );

/** A node's first lines. @param {string} id */
export async function excerpt(id) {
  try {
    const { lines, first_line: first, cut } = await call("picture_source", { id });
    const indent = lines[0]?.[0]?.[1].match(/^[ \t]*/)?.[0] ?? "";
    for (const [run] of lines)
      if (run?.[1].startsWith(indent)) run[1] = run[1].slice(indent.length);
    const numbered = lines.map((runs, n) => h("div", { "data-line": first + n }, code(runs)));
    return h("pre.source", { tabindex: 0 }, numbered, cut && "…");
  } catch (error) {
    return h("p.facts", {}, explain(error));
  }
}

/** @param {Api.Stretch} stretch */
function origin({ node, author, date }) {
  if (!node) return h("span.origin", {}, "Not committed yet");
  const title = `${node.label}\n${author}, ${date}`;
  const attributes = { type: "button", tabindex: -1, title, onclick: () => choose(node.id) };
  return h("button.origin", attributes, h("time", {}, date), node.label);
}

/** @param {string} id @param {HTMLElement[]} rows @param {HTMLElement} remark */
async function addOrigins(id, rows, remark) {
  try {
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

/** The file, in which a click or the arrow keys mark a line. @param {Api.SourceListing} source */
function drawFile({ path, file, lines, span }) {
  const editor = h("span.editor");
  const why = button("", () => explainLine(path, reading.line));
  /** @param {number} line */
  function mark(line) {
    rows[reading.line - 1]?.classList.remove("marked");
    reading.line = Math.max(Math.min(line, rows.length), 1);
    rows[reading.line - 1]?.classList.add("marked");
    why.textContent = `Why line ${reading.line}?`;
    fill(editor, editorLink(file, reading.line));
    announce();
  }
  const rows = lines.map((runs, n) => {
    const isOwn = span[1] > 1 && n + 1 >= span[0] && n + 1 <= span[1];
    const asks = { title: "Why is this line as it is?", onclick: () => explainLine(path, n + 1) };
    const number = h("span.line", { "data-line": n + 1, ...asks });
    const onclick = () => mark(n + 1);
    return h(isOwn ? "div.own" : "div", { onclick }, h("span.origin"), number, code(runs));
  });
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (event.key === "Enter") explainLine(path, reading.line);
    if (!step) return;
    event.preventDefault();
    mark(reading.line + step);
    rows[reading.line - 1]?.scrollIntoView({ block: "nearest" });
  };
  const [listing, remark] = [h("pre.listing", { tabindex: 0, onkeydown }, rows), h("span.facts")];
  const bar = h(
    "div.bar",
    {},
    h("h2", {}, path),
    remark,
    editor,
    why,
    button("Close", closeSource),
  );
  fill(pane, bar, listing).hidden = false;
  mark(reading.line || span[0]);
  return { listing, rows, remark };
}

/** @param {string} id @param {number} [line] By default, the node's first. */
export function showSource(id, line = 0) {
  Object.assign(reading, { id, line });
  return read(id, false);
}

/** @param {string} id @param {boolean} inPlace Whether to stay where the reader is. */
async function read(id, inPlace) {
  try {
    const source = await call("picture_source", { id, whole: true });
    if (reading.id !== id) return;
    const { scrollTop = 0, scrollLeft = 0 } = pane.querySelector("pre") ?? {};
    const takesFocus = pane.hidden || pane.contains(document.activeElement);
    const { listing, rows, remark } = drawFile(source);
    if (inPlace) Object.assign(listing, { scrollTop, scrollLeft });
    else listing.scrollTop = (rows[reading.line - 1]?.offsetTop ?? 0) - listing.clientHeight / 6;
    if (takesFocus) listing.focus({ preventScroll: true });
    await addOrigins(id, rows, remark);
  } catch (error) {
    const bar = h("div.bar", {}, failure(error), button("Close", closeSource));
    if (reading.id === id) fill(pane, bar).hidden = false;
  }
}

export const refreshSource = () => reading.id && read(reading.id, true);

/** Returns whether it was open. */
export function closeSource() {
  if (!reading.id) return false;
  reading.id = "";
  fill(pane).hidden = true;
  byId("graph").focus();
  announce();
  return true;
}

export function startSource() {
  scene.events.addEventListener("entered", closeSource);
  // An open pane shows the code that Details is about.
  scene.events.addEventListener("chosen", () => {
    const { id } = scene.selection;
    if (reading.id && id !== reading.id && hasSource({ kind: id.split(":")[0] })) showSource(id);
  });
}
