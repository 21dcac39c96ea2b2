// All statements along one line of time, with an arc from each to the one that replaced it.

import { choose } from "./detail.js";
import { svg } from "./dom.js";
import { toneOf } from "./kinds.js";
import { toned } from "./widgets.js";

const [WIDTH, HEIGHT, LINE, MARGIN] = [1000, 92, 62, 30];
const DAY = 86400;
const NARROWEST_ARC = 15;
const MOST_TICKS = 10;

/** The years, or else the months or days, that begin in that stretch. @param {number} from @param {number} to */
function ticks(from, to) {
  const span = (to - from) / DAY;
  const length = span > 730 ? 4 : span > 60 ? 7 : 10;
  const label = (/** @type {number} */ time) =>
    new Date(time * 1000).toISOString().slice(0, length);
  const found = [];
  for (let time = Math.ceil(from / DAY) * DAY; time <= to; time += DAY) {
    if (label(time) !== label(time - DAY)) found.push({ time, text: label(time) });
  }
  const stride = Math.ceil(found.length / MOST_TICKS);
  return found.filter((_, at) => at % stride === 0);
}

/** @param {Api.Statement[]} statements */
export function strip(statements) {
  const dated = statements.filter((entry) => entry.time && entry.time < Date.now() / 1000 + DAY);
  const times = dated.map((entry) => entry.time);
  const [from, to] = [Math.min(...times), Math.max(...times)];
  if (!(to - from > DAY)) return null;
  const x = (/** @type {number} */ time) =>
    MARGIN + ((time - from) / (to - from)) * (WIDTH - 2 * MARGIN);
  const at = new Map(dated.map(({ node, time }) => [node.id, x(time)]));
  const arcs = dated.flatMap(({ node, time, successors }) =>
    successors.flatMap(({ id }) => {
      const end = at.get(id);
      if (end === undefined) return [];
      // What was replaced at once would hide behind its successor.
      const start = Math.abs(end - x(time)) < NARROWEST_ARC ? end - NARROWEST_ARC : x(time);
      at.set(node.id, start);
      const top = LINE - Math.min(16 + Math.abs(end - start) / 2, 76);
      const curve = `M${start} ${LINE}C${start} ${top} ${end} ${top} ${end} ${LINE}`;
      return svg("path", { class: "arc", d: curve });
    }),
  );
  const dots = [...dated].reverse().map(({ node }) => {
    const dot = svg("circle", {
      cx: at.get(node.id) ?? 0,
      cy: LINE,
      r: 5,
      style: toned(toneOf(node)),
    });
    dot.append(svg("title", {}, `${node.label}\n${node.detail}`));
    dot.addEventListener("click", () => choose(node.id));
    return dot;
  });
  return svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "When each was decided" },
    svg("path", { class: "axis", d: `M0 ${LINE}H${WIDTH}` }),
    ...ticks(from, to).map(({ time, text }) => svg("text", { x: x(time), y: LINE + 24 }, text)),
    ...arcs,
    ...dots,
  );
}
