// What the panel says of the whole picture: a map's ways in, or all that a change reaches.

import { fill, h, withCode } from "./dom.js";
import * as scene from "./scene.js";
import { section } from "./sections.js";
import { callout } from "./widgets.js";

/** The Details tab shows it while nothing is selected. */
export const summary = h("div");
export const events = new EventTarget();
/** @type {Api.Section | undefined} */
let engine;
/** @type {Set<string>} */
const opened = new Set();
const LISTED = 6;

/** A map's sections, with its engine once that is known. */
export const waysIn = () =>
  [engine, ...(scene.content().sections ?? [])].flatMap((each) => (each?.items.length ? each : []));

/** @param {Api.Section} found */
export function showEngine(found) {
  engine = found;
  describeScene();
}

/** @param {Api.Section} whole */
function folded(whole) {
  if (opened.has(whole.title) || whole.items.length <= LISTED) return section(whole);
  return section({ ...whole, items: whole.items.slice(0, LISTED) }, () => {
    opened.add(whole.title);
    describeScene();
  });
}

/** Green only for a change that was wholly checked, and that nothing speaks against. */
function verdict() {
  const { nodes, verdict, checked = [], unchecked = [], warnings = [] } = scene.content();
  if (!verdict || nodes.length === 0) return [];
  const doubts = [...warnings, ...unchecked].map((text) =>
    callout("conflict", h("p", {}, withCode(text))),
  );
  if (verdict !== "clear") return doubts;
  const clear = h("p", {}, `No fault was found in its ${checked.join(", ")}.`);
  return [warnings.length > 0 ? clear : callout("memory", clear), ...doubts];
}

function describeScene() {
  const { title, about, sections, blind_spots = [], unchecked = [] } = scene.content();
  const unseen = blind_spots.filter((spot) => !unchecked.includes(spot));
  fill(
    summary,
    sections
      ? [
          h("h2", {}, title ?? "My change"),
          about && h("p", {}, about),
          ...verdict(),
          ...waysIn().flatMap(folded),
          unseen.length > 0 && h("h3", {}, "Not seen"),
          ...unseen.map((spot) => h("p.facts", {}, withCode(spot))),
        ]
      : h("p.muted", {}, "Select a node to see its source, callers, history and experts."),
  );
  events.dispatchEvent(new Event("described"));
}

export function startSummary() {
  let place = "";
  scene.events.addEventListener("drawn", () => {
    const { view, input } = scene.current();
    if (place !== `${view} ${input?.folder}`) engine = undefined;
    place = `${view} ${input?.folder}`;
    describeScene();
  });
}
