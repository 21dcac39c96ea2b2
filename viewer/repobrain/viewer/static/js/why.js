// Why one line is as it is: the changes that wrote its words, past moves and reformatting.

import { call } from "./api.js";
import { choose } from "./detail.js";
import { byId, fill, h, withCode } from "./dom.js";
import { item } from "./sections.js";
import { failure, showTab } from "./widgets.js";

const ROLES = { wrote: "Written by", edited: "Edited by", began: "Begun by" };

/** @param {Api.LineCause} cause */
function describe({ role, commit, pr, author, title, date, reason }) {
  const change = pr ?? commit;
  const remark = [change.label, date, author?.label].filter(Boolean).join(" · ");
  return [
    h("h3", {}, ROLES[role]),
    item({ node: { ...change, label: title }, remark }),
    reason && h("p", {}, `“${reason}”`),
  ];
}

/** @param {string} path @param {number} line */
export async function explainLine(path, line) {
  await choose("");
  const said = h("div", {}, h("p.muted", {}, "Following it back…"));
  fill(byId("detail"), h("h2", {}, `Why line ${line}?`), h("div.facts", {}, path), said);
  showTab("detail");
  try {
    const { changes, notices = [] } = await call("why", { target: `${path}:${line}` });
    const none = !changes.length && h("p", {}, "No commit wrote this line.");
    const notes = notices.map((notice) => h("p.facts", {}, withCode(notice)));
    fill(said, changes.flatMap(describe), none, notes);
  } catch (error) {
    fill(said, failure(error));
  }
}
