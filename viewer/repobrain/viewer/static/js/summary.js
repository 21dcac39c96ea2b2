// What the panel says of the whole picture: a map's ways in, or all that a change reaches.

import { fill, h, withCode } from "./dom.js";
import * as scene from "./scene.js";
import { section } from "./sections.js";
import { verdictOn } from "./verdict.js";

/** The Details tab shows it while nothing is selected. */
export const summary = h("div");
export const events = new EventTarget();
/** @type {Api.Section | undefined} */
let engine;
/** @type {Set<string>} */
const opened = new Set();
const LISTED = 6;
let showsGuesses = false;

/** A map's sections, with its engine once that is known. */
export const waysIn = () =>
  [engine, ...(scene.content().sections ?? [])].flatMap((each) =>
    each?.items.length || (each?.command && scene.content().files) ? each : [],
  );

/** @param {Api.Section} found */
export function showEngine(found) {
  engine = found;
  describeScene();
}

/** @param {Api.Section} whole */
function folded(whole) {
  if (opened.has(whole.title) || whole.items.length <= LISTED) return section(whole);
  const listMore = () => {
    opened.add(whole.title);
    describeScene();
  };
  return section({ ...whole, items: whole.items.slice(0, LISTED) }, listMore, whole.items.length);
}

/** @param {Api.Section[]} guesses */
function guessed(guesses) {
  const ontoggle = (/** @type {{target: HTMLDetailsElement}} */ { target }) => {
    showsGuesses = target.open;
  };
  const fold = { ontoggle, open: showsGuesses ? "" : null };
  return h("details", fold, h("summary", {}, "Guesses"), guesses.flatMap(folded));
}

function describeScene() {
  const { title, about, sections, blind_spots = [], unchecked = [] } = scene.content();
  const unseen = blind_spots.filter((spot) => !unchecked.includes(spot));
  const guesses = waysIn().filter((each) => each.guessed);
  fill(
    summary,
    sections
      ? [
          h("h2", {}, title ?? "My change"),
          about && h("p", {}, about),
          ...verdictOn(scene.content()),
          ...waysIn().flatMap((each) => (each.guessed ? [] : folded(each))),
          guesses.length > 0 && guessed(guesses),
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
