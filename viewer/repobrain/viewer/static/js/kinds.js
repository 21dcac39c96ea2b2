// How each kind of node looks. Which kinds there are, the service says.

const PAGE = "M4 2h5l3.5 3.5V14H4zM9 2v3.5h3.5";
const RING = "M8 2.2a5.8 5.8 0 1 0 .01 0z";

/** @type {Record<string, {tone: string, icon: string}>} */
const LOOKS = {
  folder: { tone: "module", icon: "M2 3.5h4l1.5 2H14V13H2z" },
  file: { tone: "module", icon: PAGE },
  class: {
    tone: "code",
    icon: "M8 2l5.5 3v6L8 14l-5.5-3V5zM2.5 5L8 8l5.5-3M8 8v6",
  },
  function: {
    tone: "code",
    icon: "M12 2.8c-2.5-1-3.4.4-3.7 2.4l-.8 5.6c-.3 2-1.2 3.4-3.7 2.4M5 6.7h6.3",
  },
  person: {
    tone: "person",
    icon: "M8 2.5a2.7 2.7 0 1 0 .01 0zM2.8 14c.4-2.6 2.4-3.8 5.2-3.8s4.8 1.2 5.2 3.8",
  },
  commit: {
    tone: "commit",
    icon: "M8 5.2a2.8 2.8 0 1 0 .01 0zM1.5 8h3.7M10.8 8h3.7",
  },
  pr: {
    tone: "pr",
    icon: "M4.5 2a1.7 1.7 0 1 0 .01 0zM12 7.3a1.7 1.7 0 1 0 .01 0zM4.5 5.5V14M4.5 5.5C4.5 8 7 9 10.2 9",
  },
  issue: { tone: "issue", icon: `${RING}M8 7.3a.7.7 0 1 0 .01 0z` },
  task: { tone: "pr", icon: `${RING}M5.5 8.2l1.8 1.8 3.2-3.7` },
  note: {
    tone: "issue",
    icon: "M2.5 3h11v8H7l-3 2.5V11H2.5z",
  },
  memory: { tone: "memory", icon: "M4 2.2h8V14l-4-3-4 3z" },
  decision: { tone: "memory", icon: "M4 14V2.5M4 3h8.5l-2 3 2 3H4" },
  route: { tone: "pr", icon: "M2 8h10M9 4.5L12.5 8 9 11.5M2 4.5v7" },
  name: { tone: "issue", icon: "M6.5 2.5l-2 11M11.5 2.5l-2 11M3 6h11M2 10h11" },
  member: { tone: "module", icon: "M3.5 12.5v-9Q3.5 2 5 2h7.5v9H5a1.5 1.5 0 0 0 0 3h7.5" },
  link: { tone: "pr", icon: "M2 8h12M10.5 4.5L14 8l-3.5 3.5" },
  session: { tone: "commit", icon: `${RING}M8 5v3.2l2 1.3` },
  tool: { tone: "commit", icon: "M3 4l4 4-4 4M8.5 12.5H13" },
};

export const LAYERS = ["code", "history", "intent", "memory"];

const PLAIN = { title: "Node", layer: "code", symbol: false, tone: "code", icon: RING };

/** @type {Record<string, typeof PLAIN>} */
export const KINDS = {};

/** A kind with no look of its own gets the plain one. @param {Record<string, Api.DrawnKind>} kinds */
export function learnKinds(kinds) {
  for (const [name, kind] of Object.entries(kinds)) {
    KINDS[name] = { ...PLAIN, ...LOOKS[name], ...kind };
  }
}

/** @param {string} kind */
export const kindOf = (kind) => KINDS[kind] ?? PLAIN;

/** @param {{kind: string, mark?: string}} node */
export const hasSource = ({ kind, mark }) =>
  mark !== "gone" && (kindOf(kind).symbol || kind === "file" || kind === "route");

/** @type {Record<string, {text: string, tone: string}>} */
export const MARKS = {
  changed: { text: "", tone: "person" },
  gone: { text: "Removed", tone: "retired" },
  broken: { text: "Broken", tone: "conflict" },
  doubtful: { text: "May break", tone: "stale" },
};

/** A memory takes the colour of its status. @param {Api.Card} node */
export function toneOf(node) {
  if (node.mark) return MARKS[node.mark].tone;
  if (node.status === "superseded") return "retired";
  if (node.stale) return "stale";
  return node.conflict ? "conflict" : kindOf(node.kind).tone;
}

/** @param {Api.Card} node @returns {{text: string, tone: string}[]} */
export function badgesOf(node) {
  if (node.mark) return MARKS[node.mark].text ? [MARKS[node.mark]] : [];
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
