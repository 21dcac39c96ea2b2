// An answer's prose, in which each thing that it cites is a link to a node.

import { flyTo } from "./camera.js";
import { visit } from "./detail.js";
import { h } from "./dom.js";
import * as graph from "./graph.js";
import { kindOf } from "./kinds.js";
import * as scene from "./scene.js";
import { toned } from "./widgets.js";

/** @typedef {{id: string, kind: string, label: string, text?: string}} Citation */

/** @param {string} text */
const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** @param {Citation} cited @param {string} words @param {scene.Scene} drawing The answer's. */
function citation({ id, kind }, words, drawing) {
  const point = async () => {
    if (!graph.has(id)) await scene.drawAnswer(drawing, drawing.extra);
    graph.mark("pointed", id);
    flyTo(id);
  };
  const leave = () => graph.mark("pointed", "");
  const onclick = (/** @type {Event} */ event) => {
    event.preventDefault();
    visit({ id, kind });
  };
  const listeners = { onmouseenter: point, onfocus: point, onmouseleave: leave, onblur: leave };
  const look = { href: "#", style: toned(kindOf(kind).tone), "data-node": id };
  return h("a.citation", { ...look, ...listeners, onclick }, words);
}

/** @param {string} answer @param {Citation[]} citations @param {scene.Scene} drawing */
export function prose(answer, citations, drawing) {
  const byWords = new Map(
    citations.flatMap((cited) =>
      [cited.kind === "memory" ? "" : cited.label, cited.text ?? ""].map((words) => [
        words.replaceAll("`", ""),
        cited,
      ]),
    ),
  );
  byWords.delete("");
  const longestFirst = [...byWords.keys()].sort((a, b) => b.length - a.length).map(literal);
  const names = `(?<![\\p{L}\\p{N}_])(?:${longestFirst.join("|") || "(?!)"})(?![\\p{L}\\p{N}_])`;
  const special = new RegExp(`(\`[^\`]+\`|${names})`, "u");

  /** @param {string} part @param {number} index Odd for what `special` matched. */
  function inline(part, index) {
    if (index % 2 === 0) return part;
    const words = part.replaceAll("`", "");
    const cited = byWords.get(words) ?? byWords.get(words.replace(/\(\)$/, ""));
    return cited ? citation(cited, words, drawing) : h("code", {}, words);
  }

  const lines = answer.split("\n").filter((line) => line.trim());
  const paragraphs = lines.map((line) => {
    const text = line.replace(/^\s*[-*] /, "");
    const plain = text.replace(/(^|\s)\*\*(\S[^*]*)\*\*/g, "$1$2");
    return h(text === line ? "p" : "p.item", {}, plain.split(special).map(inline));
  });
  return h("div.answer", {}, paragraphs);
}
