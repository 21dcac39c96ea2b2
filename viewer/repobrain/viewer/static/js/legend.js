// The legend, which lists what the canvas shows now, and the switches for layers.

import * as camera from "./camera.js";
import { byId, fill, h } from "./dom.js";
import { applyLayers, hiddenLayers, picture } from "./graph.js";
import { KINDS, kindOf, LAYERS, toneOf } from "./kinds.js";
import { icon, toast, toned } from "./widgets.js";

const STATUSES = { stale: "Stale", conflict: "In conflict", retired: "Superseded" };
const STROKES = [
  { type: "IMPORTS", name: "Depends on", tone: "module", line: "solid" },
  { type: "REQUESTS", name: "Requests", tone: "pr", line: "solid" },
  { type: "MAY_CALL", name: "May call", tone: "code", line: "dashed" },
  { type: "BREAKS", name: "Still needs", tone: "conflict", line: "solid" },
  { type: "SUPERSEDES", name: "Supersedes", tone: "supersedes", line: "solid" },
];
const LAYER_TONES = ["code", "person", "pr", "memory"];

/** @type {LegendEntry[]} */
let shown = [];
/** @type {LegendEntry[]} */
let lastColours = [];
export const entries = () => shown;

/** @param {LegendEntry[]} colours What the map's colours mean. */
export function drawLegend(colours) {
  lastColours = colours;
  const nodes = picture().nodes.filter((node) => !hiddenLayers.has(kindOf(node.kind).layer));
  const ids = new Set(nodes.map((node) => node.id));
  const edges = picture().edges.filter((edge) => ids.has(edge.source) && ids.has(edge.target));
  const plain = nodes.filter((node) => !node.part);
  const kinds = Object.entries(KINDS).filter(([kind]) => plain.some((node) => node.kind === kind));
  const tones = new Set(plain.filter((node) => node.status).map(toneOf));
  const statuses = Object.entries(STATUSES).filter(([tone]) => tones.has(tone));
  shown = [
    ...(hiddenLayers.has("code") ? [] : colours),
    ...kinds.map(([kind, { title, tone }]) => ({ name: title, tone, kind })),
    ...statuses.map(([tone, name]) => ({ name, tone, kind: "memory" })),
    ...STROKES.filter(({ type }) => edges.some((edge) => edge.type === type)),
  ];
  /** @param {LegendEntry} entry */
  const sample = ({ tone, kind, line }) =>
    kind
      ? icon(kind, tone)
      : h(line ? "span.stroke" : "span.swatch", { style: `${toned(tone)}; --line-style: ${line}` });
  fill(
    byId("legend"),
    shown.map((entry) => h("li", {}, sample(entry), entry.name)),
  );
}

/** @param {string} layer */
export function toggleLayer(layer) {
  if (!hiddenLayers.delete(layer)) hiddenLayers.add(layer);
  byId(`layer-${layer}`).setAttribute("aria-pressed", String(!hiddenLayers.has(layer)));
  applyLayers();
  drawLegend(lastColours);
  // Under headings, a whole column comes or goes.
  if (picture().columns) camera.open();
}

/** What was asked for must be seen. @param {string} kind */
export function showLayerOf(kind) {
  const { layer } = kindOf(kind);
  if (!hiddenLayers.has(layer)) return;
  toggleLayer(layer);
  toast(`The ${layer} layer was hidden, and is shown again.`);
}

export function drawLayers() {
  const switches = LAYERS.map((layer, index) => {
    const look = { style: toned(LAYER_TONES[index]), title: `Show or hide (${index + 1})` };
    const state = { "aria-pressed": "true", onclick: () => toggleLayer(layer) };
    return h("button", { type: "button", id: `layer-${layer}`, ...look, ...state }, layer);
  });
  fill(byId("layers"), switches);
}
