// How each kind of node looks, and which layer it belongs to.

const PAGE = "M4 2h5l3.5 3.5V14H4zM9 2v3.5h3.5";
const RING = "M8 2.2a5.8 5.8 0 1 0 .01 0z";

/** @type {Record<string, {name: string, layer: string, tone: string, icon: string}>} */
export const KINDS = {
  folder: { name: "Module", layer: "code", tone: "module", icon: "M2 3.5h4l1.5 2H14V13H2z" },
  file: { name: "File", layer: "code", tone: "module", icon: PAGE },
  class: {
    name: "Class",
    layer: "code",
    tone: "code",
    icon: "M8 2l5.5 3v6L8 14l-5.5-3V5zM2.5 5L8 8l5.5-3M8 8v6",
  },
  function: {
    name: "Function",
    layer: "code",
    tone: "code",
    icon: "M12 2.8c-2.5-1-3.4.4-3.7 2.4l-.8 5.6c-.3 2-1.2 3.4-3.7 2.4M5 6.7h6.3",
  },
  person: {
    name: "Person",
    layer: "history",
    tone: "person",
    icon: "M8 2.5a2.7 2.7 0 1 0 .01 0zM2.8 14c.4-2.6 2.4-3.8 5.2-3.8s4.8 1.2 5.2 3.8",
  },
  commit: {
    name: "Commit",
    layer: "history",
    tone: "commit",
    icon: "M8 5.2a2.8 2.8 0 1 0 .01 0zM1.5 8h3.7M10.8 8h3.7",
  },
  pr: {
    name: "Pull request",
    layer: "intent",
    tone: "pr",
    icon: "M4.5 2a1.7 1.7 0 1 0 .01 0zM12 7.3a1.7 1.7 0 1 0 .01 0zM4.5 5.5V14M4.5 5.5C4.5 8 7 9 10.2 9",
  },
  issue: { name: "Issue", layer: "intent", tone: "issue", icon: `${RING}M8 7.3a.7.7 0 1 0 .01 0z` },
  task: { name: "Review", layer: "intent", tone: "pr", icon: `${RING}M5.5 8.2l1.8 1.8 3.2-3.7` },
  note: {
    name: "Review note",
    layer: "intent",
    tone: "issue",
    icon: "M2.5 3h11v8H7l-3 2.5V11H2.5z",
  },
  memory: { name: "Memory", layer: "memory", tone: "memory", icon: "M4 2.2h8V14l-4-3-4 3z" },
  session: { name: "Session", layer: "memory", tone: "commit", icon: `${RING}M8 5v3.2l2 1.3` },
  tool: { name: "Tool", layer: "memory", tone: "commit", icon: "M3 4l4 4-4 4M8.5 12.5H13" },
};

export const LAYERS = ["code", "history", "intent", "memory"];

/** @param {string} kind */
export const kindOf = (kind) => KINDS[kind] ?? KINDS.note;

/** A memory takes the colour of its status. @param {PictureNode} node */
export function toneOf(node) {
  if (node.status === "superseded") return "retired";
  if (node.stale) return "stale";
  return node.conflict ? "conflict" : kindOf(node.kind).tone;
}

/** @param {PictureNode} node @returns {{text: string, tone: string}[]} */
export function badgesOf(node) {
  if (node.status === "superseded") return [{ text: "Superseded", tone: "retired" }];
  return [
    ...(node.stale ? [{ text: "Stale: code changed", tone: "stale" }] : []),
    ...(node.conflict ? [{ text: "Conflict", tone: "conflict" }] : []),
  ];
}

/** @param {string} kind @param {string} colour @param {number} size */
export function iconUrl(kind, colour, size = 64) {
  const stroke = `stroke="${colour}" stroke-width="1.5" stroke-linecap="round" stroke-linejoin="round"`;
  return svgUrl(size, size, 16, `<path d="${kindOf(kind).icon}" fill="none" ${stroke}/>`);
}

/**
 * Only constants of this page go into these images.
 * @param {number} width @param {number} height @param {number} units Its width in its own units.
 * @param {string} content
 */
export function svgUrl(width, height, units, content) {
  const box = `width="${width}" height="${height}" viewBox="0 0 ${units} ${(units * height) / width}"`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" ${box}>${content}</svg>`;
  return `data:image/svg+xml,${encodeURIComponent(svg)}`;
}
