// Lists of nodes in the panel. A row leads to its node.

import { visit } from "./detail.js";
import { h } from "./dom.js";
import * as graph from "./graph.js";
import { button, row } from "./widgets.js";

/** @param {Api.Section["items"][number]} entry */
export const item = ({ node, remark }) =>
  row(node, remark, {
    onclick: () => visit(node),
    onmouseenter: () => graph.mark("pointed", node.id),
    onmouseleave: () => graph.mark("pointed", ""),
  });

/** @param {Api.Section} part @param {() => unknown} [listAll] */
export function section({ title, total, items }, listAll) {
  const all = total.toLocaleString("en");
  const isCut = total > items.length;
  const count = isCut && !listAll ? ` · ${items.length} of ${all}` : total > 6 ? ` · ${all}` : "";
  return [
    h("h3", {}, title + count),
    ...items.map(item),
    isCut && listAll && button(`Show all ${all}`, listAll, "link.all"),
  ];
}
