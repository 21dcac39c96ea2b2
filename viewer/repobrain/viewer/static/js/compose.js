// The dialog in which a decision is added, replaced or corrected.

import { call } from "./api.js";
import { choose } from "./detail.js";
import { byId, fill, h } from "./dom.js";
import { catchUp } from "./live.js";
import { button, explain, failure, toast } from "./widgets.js";

const dialog = /** @type {HTMLDialogElement} */ (byId("compose"));
/** What the form in the dialog is for. Esc leaves it there as a draft. */
let drafted = "";

/** @typedef {{text: string, reason: string, about: string[]}} Given */

/** @param {string} id */
const nameOf = (id) => id.replace(/^(?!name:|pr:|issue:)\w+:/, "");

/** @param {string} label @param {string} tag @param {object} attributes @param {string} [value] */
const field = (label, tag, attributes, value = "") =>
  h("label", {}, label, Object.assign(h(tag, { autocomplete: "off", ...attributes }), { value }));

/** The same words are a correction, and no new decision. @param {Given} given @param {Api.Detail} [old] */
async function store({ text, reason, about }, old) {
  if (old && (!text || text.trim() === (old.body ?? old.title))) {
    await call("correct_memory", { id: old.node.id, reason, about });
    return old.node.id;
  }
  const scope = old?.node.scope;
  const where = { personal: scope === "global", workspace: scope === "workspace" };
  const supersedes = old ? [old.node.id] : [];
  const stored = await call("remember", { text, reason, about, supersedes, ...where });
  const said = [...(stored.repeat ? ["That was known already."] : []), ...(stored.notices ?? [])];
  if (said.length) toast(said.join(" "));
  return stored.memory.id;
}

function close() {
  drafted = "";
  dialog.close();
}

/** @param {"Add" | "Replace" | "Correct"} verb @param {Api.Detail} [old] */
function form(verb, old) {
  const linked = new Map((old?.about ?? []).map((id) => [nameOf(id), id]));
  const [trouble, save] = [h("div"), h("button.primary", { type: "submit" }, verb)];
  const onsubmit = async (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    const data = new FormData(/** @type {HTMLFormElement} */ (event.target));
    const [text, reason, names] = ["text", "reason", "about"].map((n) => String(data.get(n) ?? ""));
    const typed = names.split(",").flatMap((name) => name.trim() || []);
    const about = typed.map((name) => linked.get(name) ?? name);
    save.toggleAttribute("disabled", true);
    try {
      const id = await store({ text, reason, about }, old);
      close();
      await catchUp();
      await choose(id);
    } catch (error) {
      fill(trouble, failure(error));
      save.toggleAttribute("disabled", false);
    }
  };
  const isCorrection = verb === "Correct";
  const placeholder = "Functions, files or folders, with commas between";
  return h(
    "form",
    { onsubmit },
    h("h2", {}, `${verb} a decision`),
    old && h("p.muted", {}, isCorrection ? old.node.label : `Until now: ${old.node.label}`),
    !isCorrection && field("What holds now", "textarea", { name: "text", required: "", rows: 3 }),
    field("Why", "input", { name: "reason" }, isCorrection ? old?.reason : ""),
    field(
      "The code that it is about",
      "input",
      { name: "about", placeholder },
      [...linked.keys()].join(", "),
    ),
    trouble,
    h("div.actions", {}, save, button("Cancel", close)),
  );
}

/** @param {"Add" | "Replace" | "Correct"} verb @param {string} [id] Of the memory, unless one is added. */
export async function compose(verb, id = "") {
  try {
    const old = id ? await call("picture_detail", { id }) : undefined;
    if (drafted !== verb + id) fill(dialog, form(verb, old));
    drafted = verb + id;
    dialog.showModal();
  } catch (error) {
    toast(explain(error));
  }
}
