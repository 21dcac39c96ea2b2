// A pasted bug report or task, answered with all that bears on it.

import { call, ofProject, scope } from "./api.js";
import { h, withCode } from "./dom.js";
import { projectNamed } from "./projects.js";
import * as scene from "./scene.js";
import { section } from "./sections.js";
import { callout } from "./widgets.js";

const LONGEST_QUESTION = 300;
const DRAWN = 7;

/** @param {string} text */
export const isReport = (text) => text.split("\n").length > 2 || text.length > LONGEST_QUESTION;

/** Draws it, and returns what the panel says. @param {string} task @param {scene.Scene} drawing @param {string} session */
export async function report(task, drawing, session) {
  const found = await call("context", { task }, ofProject());
  const project = (found.code_elsewhere && (await projectNamed(found.project))) || scope.project;
  /** @type {[string, string, {id: string, why?: string}[]][]} */
  const lists = [
    ["Likely code", "code", found.code],
    ["Decisions", "memory", [...found.memories, ...found.decisions]],
    ["Earlier changes", "intent", found.changes],
    ["Tests", "code", found.tests],
    ["Whom to ask", "history", found.experts],
  ];
  const ids = lists.flatMap(([, , entries]) => entries.map(({ id }) => id));
  /** @type {Picture} */
  const { nodes } = await call("picture_nodes", { ids }, { project });
  const [code, decisions, changes, tests, people] = lists.map(([title, layer, entries]) => {
    const items = entries.flatMap(({ id, why }) => {
      const node = nodes.find((each) => each.id === id);
      return node ? { node, remark: [node.detail, why].filter(Boolean).join(" · ") } : [];
    });
    return { title, layer, items, total: 0, ids: items.slice(0, DRAWN).map(({ node }) => node.id) };
  });
  const last = decisions.ids.length ? { ...decisions, ids: decisions.ids.slice(0, 4) } : tests;
  const columns = [people, changes, code, last].filter((column) => column.ids.length);
  const drawn = [...new Set(columns.flatMap((column) => column.ids))];
  Object.assign(drawing, { columns, member: project === scope.project ? "" : project });
  const kept = { session, title: drawing.title, ids: code.ids };
  await Promise.all([scene.drawAnswer(drawing, drawn), call("picture_report", kept, { project })]);
  const doubt = drawn.length
    ? "Nothing matches it well, so these are only leads."
    : "Nothing fits.";
  return [
    (found.unsure || !drawn.length) && callout("stale", doubt),
    ...[code, decisions, changes, tests, people].flatMap((s) => (s.items.length ? section(s) : [])),
    ...(found.notices ?? []).map((notice) => h("p.facts", {}, withCode(notice))),
  ];
}
