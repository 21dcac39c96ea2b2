// Cytoscape's stylesheet, in the colours that the page's own one sets.

import { FONT, FONT_SIZE, widthOf } from "./cards.js";
import { faceOf } from "./faces.js";
import { badgesOf, iconUrl, KINDS, svgUrl, toneOf } from "./kinds.js";

/** @param {string} name */
export const colour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** @param {string} top @param {string} bottom Both as #rrggbb. @param {number} share */
function mix(top, bottom, share) {
  const part = (/** @type {string} */ hex, /** @type {number} */ at) =>
    Number.parseInt(hex.slice(at, at + 2), 16);
  const parts = [1, 3, 5].map((at) => part(top, at) * share + part(bottom, at) * (1 - share));
  return `rgb(${parts.map(Math.round).join(",")})`;
}

/** Nodes that share this look alike. @param {Api.Card} node */
export const lookOf = (node) =>
  [node.kind, toneOf(node), ...badgesOf(node).map((badge) => badge.tone)].join("-");

/** @param {Api.Card} node */
function lookRule(node) {
  const tone = colour(toneOf(node));
  const images = [{ url: iconUrl(node.kind, tone), width: 16, height: 16, x: 12, y: "50%" }];
  let x = 10;
  for (const badge of badgesOf(node)) {
    const width = Math.ceil((widthOf(badge.text) * 11) / FONT_SIZE) + 18;
    const text = `font-family="${FONT}" font-size="11" font-weight="600" text-anchor="middle"`;
    const content =
      `<rect width="${width}" height="18" rx="9" fill="${colour(`${badge.tone}-badge`)}"/>` +
      `<text x="${width / 2}" y="13" ${text} fill="${colour(`${badge.tone}-ink`)}">${badge.text}</text>`;
    images.push({ url: svgUrl(width * 4, 72, width, content), width, height: 18, x, y: "-10px" });
    x += width + 5;
  }
  return {
    selector: `node[look = "${lookOf(node)}"]`,
    style: {
      "background-color": mix(tone, colour("surface"), node.status ? 0.13 : 0.08),
      "border-color": mix(tone, colour("surface"), 0.45),
      "outline-color": tone,
      "underlay-color": tone,
      "background-image": images.map((image) => image.url),
      "background-width": images.map((image) => `${image.width}px`),
      "background-height": images.map((image) => `${image.height}px`),
      "background-position-x": images.map((image) => `${image.x}px`),
      "background-position-y": images.map((image) => image.y),
      "background-clip": images.map(() => "none"),
      "background-image-containment": images.map(() => "over"),
      "bounds-expansion": images.length > 1 ? 12 : 0,
    },
  };
}

/** @param {string} selector @param {string} name @param {object} [more] */
const edgeRule = (selector, name, more = {}) => ({
  selector,
  style: { "line-color": colour(name), "target-arrow-color": colour(name), ...more },
});

/** A part of the map has the tone and the note that the colouring gives it. */
function partRule() {
  const [surface, ink, muted] = ["surface", "ink", "muted"].map(colour);
  const tone = (/** @type {cytoscape.NodeSingular} */ node) =>
    colour(node.data("tone") ?? "module");
  /** @type {Record<string, (node: cytoscape.NodeSingular) => unknown>} */
  const computed = {
    "background-color": (node) => mix(tone(node), surface, 0.07),
    "border-color": (node) => mix(tone(node), surface, 0.45),
    "outline-color": tone,
    "underlay-color": tone,
    "background-image": (node) =>
      faceOf(node.data("node"), node.data("note") ?? "", { ink, muted, tone: tone(node) }),
  };
  const whole = { "background-width": "100%", "background-height": "100%" };
  const placed = { "background-position-x": "0px", "background-position-y": "0px" };
  return { selector: "node[?isPart]", style: { ...computed, ...whole, ...placed } };
}

/** @param {Api.Card[]} looks One node of each look that it must know. @returns {any[]} */
export function stylesheet(looks) {
  const text = { "font-family": FONT, "text-wrap": "wrap", "text-max-width": "999px" };
  const onEdge = {
    "text-background-color": colour("canvas"),
    "text-background-opacity": 1,
    "text-background-padding": "3px",
    "text-background-shape": "roundrectangle",
  };
  return [
    { selector: "core", style: { "active-bg-opacity": 0 } },
    {
      selector: "node",
      style: {
        ...text,
        shape: "round-rectangle",
        "corner-radius": "9px",
        width: "data(width)",
        height: "data(height)",
        label: "data(text)",
        color: colour("ink"),
        "font-size": FONT_SIZE,
        "font-weight": 500,
        "line-height": 1.28,
        "text-valign": "center",
        "text-justification": "left",
        "text-margin-x": "data(shift)",
        "text-margin-y": 1,
        "min-zoomed-font-size": 4,
        "border-width": 1,
        "overlay-opacity": 0,
        "underlay-padding": 8,
        "underlay-opacity": 0,
      },
    },
    ...looks.map(lookRule),
    partRule(),
    {
      selector: 'node[look *= "retired"]',
      style: { color: colour("muted"), "border-style": "dashed" },
    },
    {
      selector: "node.heading",
      style: {
        "background-opacity": 0,
        "border-width": 0,
        color: colour("muted"),
        "font-size": 12,
        "font-weight": 600,
        events: "no",
      },
    },
    { selector: "node.focus", style: { "outline-width": 1.5 } },
    {
      selector: "node.chosen, node.pointed",
      style: { "outline-width": 2, "underlay-opacity": 0.16 },
    },
    { selector: "node.flash", style: { "underlay-opacity": 0.32 } },
    edgeRule("edge", "edge", {
      width: "data(width)",
      "line-opacity": 0.55,
      events: "no",
    }),
    {
      selector: "edge[weights]",
      style: {
        "curve-style": "unbundled-bezier",
        "edge-distances": "endpoints",
        "source-endpoint": "data(start)",
        "target-endpoint": "data(end)",
        "control-point-weights": "data(weights)",
        "control-point-distances": "data(distances)",
        "target-arrow-shape": "triangle",
        "arrow-scale": 0.7,
      },
    },
    ...[...new Set(Object.values(KINDS).map((kind) => kind.tone))].map((tone) =>
      edgeRule(`edge[tone = "${tone}"]`, tone),
    ),
    {
      selector: 'edge[type = "DEFINES"], edge[type = "WORKS_ON"]',
      style: { "target-arrow-shape": "none" },
    },
    { selector: "edge[node]", style: { events: "yes", width: 3 } },
    { selector: "edge.far", style: { "line-opacity": 0.35 } },
    { selector: 'edge[type = "MAY_CALL"]', style: { "line-style": "dashed" } },
    edgeRule('edge[type = "BREAKS"]', "conflict", { width: 2, "line-opacity": 1 }),
    edgeRule('edge[type = "CONFLICTS"]', "conflict", {
      width: 2,
      "line-style": "dotted",
      "line-opacity": 1,
      "target-arrow-shape": "none",
    }),
    edgeRule('edge[type = "SUPERSEDES"]', "supersedes", {
      ...text,
      ...onEdge,
      width: 2.5,
      "line-opacity": 1,
      "arrow-scale": 0.9,
      "source-label": "data(text)",
      "source-text-offset": 33,
      color: colour("supersedes"),
      "font-size": 12,
      "font-weight": 600,
      "line-height": 1.25,
      "z-index": 2,
    }),
    { selector: "edge.straight", style: { "line-opacity": 0.12 } },
    { selector: "edge.lit", style: { "line-opacity": 1, "z-index": 1 } },
    { selector: "node.dim", style: { opacity: 0.3 } },
    { selector: "edge.dim", style: { opacity: 0.2 } },
    { selector: ".hidden", style: { display: "none" } },
  ];
}
