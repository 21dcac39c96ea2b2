// An answer's prose, in which each thing that it cites is a link to a node.

import { flyTo } from "./camera.js";
import { visit } from "./detail.js";
import { h } from "./dom.js";
import * as graph from "./graph.js";
import { kindOf } from "./kinds.js";
import { projectNamed } from "./projects.js";
import * as scene from "./scene.js";
import { toned } from "./widgets.js";

/** @typedef {{id: string, kind: string, label: string, text?: string, path?: string, detail?: string, repo?: string}} Citation */

/** @param {string} text */
const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** @param {Citation} cited @param {string} words @param {scene.Scene} drawing The answer's. */
function citation({ id, kind, repo }, words, drawing) {
  // Another member's node has that one's name before its path.
  const mark = `:${repo?.split("/").at(-1)}:`;
  const isForeign = id.startsWith(kind + mark);
  const point = async () => {
    // Passing over an answer must not take away what someone is working in.
    if (isForeign || ["decisions", "change"].includes(scene.current().view ?? "")) return;
    if (!graph.has(id)) await scene.recallAnswer(drawing);
    graph.mark("pointed", id);
    flyTo(id);
  };
  const leave = () => graph.mark("pointed", "");
  const onclick = async (/** @type {Event} */ event) => {
    event.preventDefault();
    if (isForeign)
      return visit({ id: id.replace(mark, ":"), kind, project: await projectNamed(repo) });
    if (drawing.member) await scene.recallAnswer(drawing);
    visit({ id, kind });
  };
  const listeners = { onmouseenter: point, onfocus: point, onmouseleave: leave, onblur: leave };
  const look = { href: "#", style: toned(kindOf(kind).tone), "data-node": id };
  return h("a.citation", { ...look, ...listeners, onclick }, words);
}

/** @param {string} answer @param {Citation[]} citations @param {scene.Scene} drawing */
export function prose(answer, citations, drawing) {
  /** @type {Map<string, Citation[]>} */
  const byWords = new Map();
  for (const cited of citations) {
    for (const spelled of new Set([cited.kind === "memory" ? "" : cited.label, cited.text ?? ""])) {
      const words = spelled.replaceAll("`", "");
      byWords.set(words, [...(byWords.get(words) ?? []), cited]);
    }
  }
  byWords.delete("");
  const longestFirst = [...byWords.keys()].sort((a, b) => b.length - a.length).map(literal);
  const names = `(?<![\\p{L}\\p{N}_])(?:${longestFirst.join("|") || "(?!)"})(?![\\p{L}\\p{N}_])`;
  const special = new RegExp(`(\`[^\`]+\`|${names})`, "u");

  /** @param {string} part @param {number} index Odd for what `special` matched. @param {string[]} parts */
  function inline(part, index, parts) {
    if (index % 2 === 0) return part;
    const words = part.replaceAll("`", "");
    const namesakes = byWords.get(words) ?? byWords.get(words.replace(/\(\)$/, "")) ?? [];
    // The place that follows a name tells which of them is meant.
    const rest = parts.slice(index + 1).join("");
    const isNext = (/** @type {Citation} */ { path, detail }) =>
      rest.startsWith(` (${path ?? detail?.split(":")[0]}:`);
    const cited = namesakes.find(isNext) ?? namesakes[0];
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
