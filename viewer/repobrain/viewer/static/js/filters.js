// Which statements the Decisions view shows.

import { byId, fill, h } from "./dom.js";

/** @param {Api.Statement} entry */
const holds = (entry) => entry.node.status !== "superseded";
/** @param {Api.Statement} entry */
const isDisputed = (entry) =>
  holds(entry) && entry.conflicts.length + entry.maybe_replaced_by.length > 0;
/** @param {Api.Statement} entry */
const isStale = (entry) => holds(entry) && Boolean(entry.node.stale);
/** Whether it waits to be settled. @param {Api.Statement} entry */
export const waits = (entry) => isStale(entry) || isDisputed(entry);

/** @type {Record<string, (entry: Api.Statement) => boolean>} */
const STATES = {
  All: () => true,
  Superseded: (entry) => entry.successors.length > 0 || !holds(entry),
  Stale: isStale,
  "In conflict": isDisputed,
};
// So that "retries" finds "retry", and "caching" finds "cached".
const ENDING = /(?<=\p{L}{3})(?:ies|ied|ing|ed|es|[sey])$/u;
const NONE = { state: "All", author: "", source: "", words: "" };
const wanted = { ...NONE };
const words = /** @type {HTMLInputElement} */ (byId("words"));
let redraw = () => {};

export const isFiltered = () => JSON.stringify(wanted) !== JSON.stringify(NONE);

/** @param {Api.Statement} entry */
export function matches(entry) {
  const code = entry.about.flatMap(({ id, name }) => [id, name]);
  const text = [entry.text, entry.reason, entry.author, entry.node.id, entry.place, ...code]
    .join(" ")
    .toLowerCase();
  return (
    STATES[wanted.state](entry) &&
    [entry.author, ""].includes(wanted.author) &&
    [entry.source, ""].includes(wanted.source) &&
    wanted.words.split(/\s+/).every((word) => text.includes(word.replace(ENDING, "")))
  );
}

export function clearFilters() {
  Object.assign(wanted, NONE);
  words.value = "";
  redraw();
}

/** @param {Api.Statement[]} statements @param {() => void} onChange */
export function drawFilters(statements, onChange) {
  /** @param {Partial<typeof wanted>} change */
  function want(change) {
    Object.assign(wanted, change);
    redraw();
    onChange();
  }
  /** @param {"author" | "source"} key @param {string} any */
  function choices(key, any) {
    const values = [...new Set(statements.map((entry) => entry[key]))].filter(Boolean).sort();
    if (!values.includes(wanted[key])) wanted[key] = "";
    const select = /** @type {HTMLSelectElement} */ (byId(`${key}s`));
    const options = ["", ...values].map((value) => h("option", { value }, value || any));
    fill(select, options);
    select.value = wanted[key];
    select.onchange = () => want({ [key]: select.value });
  }
  redraw = () => {
    const switches = Object.entries(STATES).map(([state, applies]) => {
      const pressed = { "aria-pressed": String(state === wanted.state) };
      const count = h("small", {}, String(statements.filter(applies).length));
      const onclick = () => want({ state });
      return h("button", { type: "button", ...pressed, onclick }, state, " ", count);
    });
    fill(byId("states"), switches);
    choices("author", "Any author");
    choices("source", "Any tool or origin");
  };
  words.oninput = () => want({ words: words.value.toLowerCase() });
  redraw();
}
