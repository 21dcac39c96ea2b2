// Looking after memories: adding, replacing and confirming them, and settling conflicts.

import { call } from "./api.js";
import { choose } from "./detail.js";
import { byId, fill, h } from "./dom.js";
import { catchUp } from "./live.js";
import { button, explain, failure, toast } from "./widgets.js";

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

/** @param {Api.Card} node */
export function memoryActions(node) {
  if (node.kind !== "memory") return [];
  if (node.status === "superseded") return [verdict("Restore", "restore", node.id)];
  return [
    node.stale && verdict("It still holds", "confirm", node.id),
    button("Replace", (/** @type {MouseEvent} */ event) => event.detail > 1 || compose(node)),
  ];
}

/** @param {Api.Card} node @param {Api.Card} other */
export const conflictActions = (node, other) => [
  verdict("Keep this", "replaces", node.id, other.id),
  verdict("Keep the other", "replaces", other.id, node.id),
  verdict("Both hold", "both_hold", node.id, other.id),
];

/** Asks for a decision, and stores it. @param {Api.Card} [old] The one that it replaces. */
export function compose(old) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("compose"));
  const trouble = h("div");
  /** @param {string} label @param {string} tag @param {object} attributes */
  const field = (label, tag, attributes) => h("label", {}, label, h(tag, attributes));
  const save = h("button.primary", { type: "submit" }, old ? "Replace" : "Add");
  const onsubmit = async (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    const given = Object.fromEntries(new FormData(/** @type {HTMLFormElement} */ (event.target)));
    const about = String(given.about).split(",");
    save.toggleAttribute("disabled", true);
    try {
      const stored = await call("remember", {
        ...given,
        about: about.map((name) => name.trim()).filter(Boolean),
        supersedes: old ? [old.id] : [],
        personal: old?.scope === "global",
        workspace: old?.scope === "workspace",
      });
      dialog.close();
      const { repeat, notices = [] } = stored;
      const said = [...(repeat ? ["That was known already."] : []), ...notices];
      if (said.length) toast(said.join(" "));
      await catchUp();
      await choose(stored.memory.id);
    } catch (error) {
      fill(trouble, failure(error));
      save.toggleAttribute("disabled", false);
    }
  };
  const form = h(
    "form",
    { onsubmit },
    h("h2", {}, old ? "Replace a decision" : "Add a decision"),
    old && h("p.muted", {}, `Until now: ${old.label}`),
    field("What holds now", "textarea", { name: "text", required: "", rows: 3 }),
    field("Why", "input", { name: "reason", autocomplete: "off" }),
    field("The code that it is about", "input", {
      name: "about",
      autocomplete: "off",
      placeholder: "Functions, files or folders, with commas between",
    }),
    trouble,
    h(
      "div.actions",
      {},
      save,
      button("Cancel", () => dialog.close()),
    ),
  );
  fill(dialog, form);
  dialog.showModal();
}
