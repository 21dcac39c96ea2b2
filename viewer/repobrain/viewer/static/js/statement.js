// One memory or recorded decision on the time line.

import { choose, visit } from "./detail.js";
import { h, withCode } from "./dom.js";
import { toneOf } from "./kinds.js";
import { conflictActions, memoryActions } from "./settle.js";
import { badges, button, icon, toned } from "./widgets.js";

const MOST_CODE = 3;

/** @param {Api.Statement} one @param {Api.Statement} other */
const isAbove = (one, other) =>
  one.time === other.time ? one.node.id > other.node.id : one.time > other.time;

/** @param {Api.Statement} entry @param {Map<string, Api.Statement>} all */
export function statement(entry, all) {
  const { node, about } = entry;
  const tone = toneOf(node);
  /** @param {string} words @param {string} id @param {Child} [more] */
  function relation(words, id, more) {
    const other = all.get(id)?.node;
    const link = other && button(other.label, () => choose(id), "link");
    return link && h("div.relation", {}, h("b", {}, `${words} `), link, ` (${other.detail})`, more);
  }
  /** @param {string} words @param {string[]} ids */
  const disputes = (words, ids) =>
    ids.map((id) => {
      const other = node.status !== "superseded" && all.get(id);
      if (!other) return null;
      // Of two that dispute each other, one offers to settle it.
      const offers = !other.conflicts.includes(node.id) || isAbove(entry, other);
      return relation(words, id, offers && h("div.actions", {}, conflictActions(node, other.node)));
    });
  const code = about
    .slice(0, MOST_CODE)
    .map(({ id, name }) => button(name, () => visit({ id, kind: id.split(":")[0] }), "code"));
  const day = entry.time && new Date(entry.time * 1000).toLocaleDateString("sv");
  const facts = [day, entry.author, entry.source, entry.holder, entry.place];
  const onclick = (/** @type {Event} */ { target }) => {
    if (!(/** @type {Element} */ (target).closest("button:not(.said)"))) choose(node.id);
  };
  return h(
    `article.statement.${tone}`,
    { style: toned(tone), "data-id": node.id, onclick },
    icon(node.kind, tone),
    h(
      "div",
      {},
      h("button.said", { type: "button" }, withCode(entry.text), badges(node)),
      entry.reason && h("div.relation", {}, h("b", {}, "Why "), withCode(entry.reason)),
      h(
        "div.facts",
        {},
        facts.filter(Boolean).join(" · "),
        code,
        about.length > MOST_CODE && ` and ${about.length - MOST_CODE} more`,
      ),
      entry.note && h("div.relation", {}, entry.note),
      entry.successors.map(({ id, partly }) => partly && relation("Partly superseded by", id)),
      disputes("May contradict", entry.conflicts),
      disputes("May be replaced by", entry.maybe_replaced_by),
    ),
    h("div.actions", {}, memoryActions(node)),
  );
}
