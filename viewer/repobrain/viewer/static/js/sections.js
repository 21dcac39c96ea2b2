// Lists of nodes in the panel. A row leads to its node.

import { visit } from "./detail.js";
import { h } from "./dom.js";
import * as graph from "./graph.js";
import { button, row, toast } from "./widgets.js";

/** @param {Api.Item} entry */
export const item = ({ node, remark, line }) =>
  row(node, remark, {
    onclick: () => visit(node, line),
    onmouseenter: () => graph.mark("pointed", node.id),
    onmouseleave: () => graph.mark("pointed", ""),
  });

/** @param {string} command */
function copyable(command) {
  const code = h("code", {}, command);
  const copy = async () => {
    getSelection()?.selectAllChildren(code);
    // WebKitGTK refuses the newer way.
    await navigator.clipboard?.writeText(command).catch(() => document.execCommand("copy"));
    toast(`Copied \`${command}\`.`);
  };
  return h("div.actions", {}, code, button("Copy", copy));
}

/**
 * @param {Api.Section} part
 * @param {() => unknown} [listMore]
 * @param {number} [most] How many that would list, if not all.
 */
export function section({ title, total, items, command }, listMore, most = total) {
  const all = total.toLocaleString("en");
  const isCut = total > items.length;
  const count = isCut && !listMore ? ` · ${items.length} of ${all}` : total > 6 ? ` · ${all}` : "";
  const more = most < total ? `Show ${most} of ${all}` : `Show all ${all}`;
  return [
    h("h3", {}, title + count),
    command && copyable(command),
    ...items.map(item),
    isCut && listMore && button(more, listMore, "link.all"),
  ];
}
