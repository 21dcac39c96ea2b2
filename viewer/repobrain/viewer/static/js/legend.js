// The legend, which lists what the canvas shows now, and the switches for layers.

import { byId, fill, h } from "./dom.js";
import { applyLayers, hiddenLayers } from "./graph.js";
import { KINDS, LAYERS, toneOf } from "./kinds.js";
import { icon, toned } from "./widgets.js";

const STATUSES = { stale: "Stale", conflict: "In conflict", retired: "Superseded" };
const STROKES = [
  { type: "MAY_CALL", name: "May call", tone: "code", line: "dashed" },
  { type: "SUPERSEDES", name: "Supersedes", tone: "supersedes", line: "solid" },
];
const LAYER_TONES = ["code", "person", "pr", "memory"];

/** @param {Picture} picture */
export function drawLegend({ nodes, edges }) {
  const kinds = Object.entries(KINDS).filter(([kind]) => nodes.some((node) => node.kind === kind));
  const tones = new Set(nodes.map(toneOf));
  const statuses = Object.entries(STATUSES).filter(([tone]) => tones.has(tone));
  const strokes = STROKES.filter(({ type }) => edges.some((edge) => edge.type === type));
  fill(
    byId("legend"),
    kinds.map(([kind, { title }]) => h("li", {}, icon(kind), title)),
    statuses.map(([tone, name]) => h("li", {}, icon("memory", tone), name)),
    strokes.map(({ name, tone, line }) =>
      h("li", {}, h("span.stroke", { style: `${toned(tone)}; border-top-style: ${line}` }), name),
    ),
  );
}

/** @param {string} layer */
export function toggleLayer(layer) {
  if (!hiddenLayers.delete(layer)) hiddenLayers.add(layer);
  byId(`layer-${layer}`).setAttribute("aria-pressed", String(!hiddenLayers.has(layer)));
  applyLayers();
}

export function drawLayers() {
  const switches = LAYERS.map((layer, index) => {
    const look = { style: toned(LAYER_TONES[index]), title: `Show or hide (${index + 1})` };
    const state = { "aria-pressed": "true", onclick: () => toggleLayer(layer) };
    return h("button", { type: "button", id: `layer-${layer}`, ...look, ...state }, layer);
  });
  fill(byId("layers"), switches);
}
