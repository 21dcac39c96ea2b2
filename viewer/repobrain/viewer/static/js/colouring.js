// Colouring the map's parts: by who knows them, by recent change, or by silo.

import { call } from "./api.js";
import { byId, counted, fill, h } from "./dom.js";
import { cy } from "./graph.js";
import { drawLegend } from "./legend.js";
import { prefer, preferences } from "./preferences.js";
import * as scene from "./scene.js";
import { showEngine } from "./summary.js";

const PEOPLE_TONES = ["code", "person", "pr", "memory", "issue", "module"];
const BUSY = 10;

/** @typedef {{tone: string, name: string, note: string}} Paint `name` is for the legend. */

/** @type {Record<string, {title: string, paint: (part: Api.PartUpkeep, people: string[]) => Paint}>} */
const COLOURINGS = {
  people: {
    title: "Who knows it",
    paint({ expert, active }, people) {
      const tone = PEOPLE_TONES[people.indexOf(expert)];
      const note = active ? expert : `${expert} (inactive)`;
      return { tone: tone ?? "commit", name: tone ? expert : "Others", note };
    },
  },
  change: {
    title: "Recent change",
    paint({ recent, changed }) {
      const note = recent ? counted(recent, "commit") : `Last ${changed}`;
      if (recent >= BUSY) return { tone: "person", name: "Busy in the last 90 days", note };
      if (recent) return { tone: "code", name: "Changed in 90 days", note };
      return { tone: "commit", name: "Quiet", note };
    },
  },
  silo: {
    title: "Silo",
    paint({ expert, active, silo }) {
      if (!silo) return { tone: "memory", name: "Several know it", note: "Shared" };
      if (active) return { tone: "stale", name: "Rests on one person", note: expert };
      return { tone: "conflict", name: "Its expert has left", note: `Was ${expert}` };
    },
  },
};

/** @type {Record<string, Api.PartUpkeep>} */
let parts = {};
/** @type {Picture | undefined} */
let askedFor;

function colourMap() {
  const chosen = preferences.colouring in COLOURINGS ? preferences.colouring : "people";
  const known = Object.entries(parts).filter(([, part]) => part.expert);
  const names = known.map(([, part]) => part.expert);
  const share = (/** @type {string} */ name) => names.filter((each) => each === name).length;
  const people = [...new Set(names)].sort((a, b) => share(b) - share(a));
  /** @type {Map<string, LegendEntry>} */
  const legend = new Map();
  cy.batch(() => {
    for (const [id, part] of known) {
      const { tone, name, note } = COLOURINGS[chosen].paint(part, people);
      cy.getElementById(id).data({ tone, note });
      legend.set(name, { name, tone });
    }
  });
  const switches = Object.entries(COLOURINGS).map(([name, { title }]) => {
    const onclick = () => {
      prefer("colouring", name);
      colourMap();
      byId("graph").focus();
    };
    return h("button", { type: "button", "aria-pressed": String(name === chosen), onclick }, title);
  });
  fill(byId("colouring"), switches).hidden = !known.length;
  const order = ["conflict", "stale", ...PEOPLE_TONES, "commit"];
  drawLegend([...legend.values()].sort((a, b) => order.indexOf(a.tone) - order.indexOf(b.tone)));
}

/** The experts take longer to find than the map does to draw, so they follow it. */
async function onDrawn() {
  const [{ view, input }, map] = [scene.current(), scene.content()];
  if (view !== "map" || !map.nodes.some((node) => node.id in parts)) parts = {};
  colourMap();
  if (view !== "map" || askedFor === map) return;
  askedFor = map;
  const found = await call("picture_colouring", input).catch(() => null); // the poll reports it
  if (!found || scene.content() !== map) return;
  parts = found.parts;
  colourMap();
  showEngine(found.engine);
}

export const startColouring = () => scene.events.addEventListener("drawn", onDrawn);
