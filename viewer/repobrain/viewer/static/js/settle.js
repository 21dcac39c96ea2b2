// Looking after memories: sharing and confirming them, and settling conflicts.

import { call } from "./api.js";
import { compose } from "./compose.js";
import { catchUp } from "./live.js";
import { button, explain, toast } from "./widgets.js";

let settling = false;

/** @param {string} text @param {string} action @param {string} id @param {string} [other] */
const verdict = (text, action, id, other) =>
  button(text, async (/** @type {MouseEvent} */ event) => {
    // The second click of a double one would settle it again, or hit what has taken its place.
    if (settling || event.detail > 1) return;
    settling = true;
    await call("revise_memory", { action, id, other }).catch((error) => toast(explain(error)));
    await catchUp();
    settling = false;
  });

/** @param {string} text @param {() => unknown} act */
const once = (text, act) =>
  button(text, (/** @type {MouseEvent} */ event) => event.detail > 1 || act());

/** @param {string} id */
async function share(id) {
  try {
    const { paths } = await call("share_memories", { ids: [id] });
    toast(`Wrote \`${paths[0]}\`. Commit that file, and your team has it.`);
    await catchUp();
  } catch (error) {
    toast(explain(error));
  }
}

/** @param {Api.Card} node */
export function memoryActions(node) {
  if (node.kind !== "memory") return [];
  if (node.status === "superseded") return [verdict("Restore", "restore", node.id)];
  return [
    node.stale && verdict("It still holds", "confirm", node.id),
    once("Replace", () => compose("Replace", node.id)),
    once("Correct", () => compose("Correct", node.id)),
    node.scope === "project" && once("Share", () => share(node.id)),
  ];
}

/** @param {Api.Card} node @param {Api.Card} other */
export const conflictActions = (node, other) => [
  verdict("Keep this", "replaces", node.id, other.id),
  verdict("Keep the other", "replaces", other.id, node.id),
  verdict("Both hold", "both_hold", node.id, other.id),
];
