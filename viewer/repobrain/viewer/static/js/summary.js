// What the panel says of the whole picture: a map's ways in, or all that a change reaches.

import { fill, h, withCode } from "./dom.js";
import * as scene from "./scene.js";
import { section } from "./sections.js";
import { callout } from "./widgets.js";

/** The Details tab shows it while nothing is selected. */
export const summary = h("div");
export const events = new EventTarget();
/** @type {Section | undefined} */
let engine;
/** @type {Set<string>} */
const opened = new Set();
const LISTED = 6;

/** A map's sections, with its engine once that is known. */
export const waysIn = () =>
  [engine, ...(scene.content().sections ?? [])].flatMap((each) => (each?.items.length ? each : []));

/** @param {Section} found */
export function showEngine(found) {
  engine = found;
  describeScene();
}

/** @param {Section} whole */
function folded(whole) {
  if (opened.has(whole.title) || whole.items.length <= LISTED) return section(whole);
  return section({ ...whole, items: whole.items.slice(0, LISTED) }, () => {
    opened.add(whole.title);
    describeScene();
  });
}

function describeScene() {
  const [{ view }, { title, about, nodes, sections, blind_spots: unseen = [] }] = [
    scene.current(),
    scene.content(),
  ];
  const isWhole = view === "change" && nodes.length > 0 && sections?.[0].title !== "Left broken";
  fill(
    summary,
    sections
      ? [
          h("h2", {}, title ?? "My change"),
          about && h("p", {}, about),
          isWhole && callout("memory", h("p", {}, "No use of what you changed was seen to break.")),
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
