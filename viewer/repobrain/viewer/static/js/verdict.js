// The verdict on the uncommitted work, with what was not checked and what speaks against it.

import { counted, h, withCode } from "./dom.js";

/** Until the next result is in, the one that is shown says that it is old. @param {boolean} isOld */
export const markOld = (isOld) => document.body.toggleAttribute("data-old", isOld);

/** @param {string} kind @param {string} title @param {string[]} sentences */
const notes = (kind, title, sentences) =>
  sentences.length > 0 &&
  h(
    `div.callout.${kind}`,
    {},
    h("b", {}, title),
    sentences.map((text) => h("p", {}, withCode(text))),
  );

/** Green only for a change that was wholly checked, and that nothing speaks against. @param {Picture} change */
export function verdictOn({ verdict, headline = "", files = 0, nodes, unchecked, warnings = [] }) {
  if (!verdict || !files) return [];
  const look = verdict === "clear" && warnings.length ? "unchecked" : verdict;
  return [
    h("p.old", { role: "status" }, "Out of date: this is from before your last save."),
    h(`div.callout.verdict.${look}`, {}, h("p", {}, headline)),
    notes("not-checked", "Not checked", unchecked ?? []),
    notes("warnings", `⚠ ${counted(warnings.length, "warning")}`, warnings),
    !nodes.length && h("p", {}, `Only comments or spacing differ, in ${counted(files, "file")}.`),
  ];
}
