// Asking in the window: each tool call is a chip, and what it found grows on the canvas.

import { prose } from "./answer.js";
import { call, ofProject, scope } from "./api.js";
import { choose } from "./detail.js";
import { byId, fill, h, withCode } from "./dom.js";
import { prefer, preferences } from "./preferences.js";
import { isReport, report } from "./report.js";
import * as scene from "./scene.js";
import { chip, evidence, nodesOf } from "./steps.js";
import { button, callout, failure, showTab } from "./widgets.js";

const LONGEST_TITLE = 120;
const input = /** @type {HTMLTextAreaElement} */ (byId("question"));
export const introduction = h("div");
const earlierOnes = h("details.earlier", { hidden: "" });
let session = "";
/** The session in which a question is being answered. */
let busy = "";

/** @typedef {import("./steps.js").Step} Step */

/** Follow-ups belong to one project, so each has its own. */
const sessionKey = () => `conversation in ${scope.project}`;
const idsOf = (/** @type {{id: string}[]} */ nodes) => nodes.map((node) => node.id);

/** @param {string} [earlier] */
function begin(earlier) {
  session = earlier ?? `viewer-${Date.now().toString(36)}`;
  fill(byId("answers"), earlierOnes, introduction);
  byId("new").hidden = true;
}

export function newConversation() {
  begin();
  prefer(sessionKey(), session);
  showTab("ask");
  input.focus();
  call("picture_conversation", { session }, ofProject())
    .then((found) => listConversations(found.conversations))
    .catch(() => {}); // the poll reports it
}

/** @param {string} [earlier] A session; by default the project's last. */
export async function resumeConversation(earlier = preferences[sessionKey()]) {
  fill(introduction);
  begin(earlier);
  const asked = session;
  const { turns, conversations } = await call("picture_conversation", { session }, ofProject());
  if (session !== asked) return;
  listConversations(conversations);
  for (const { question, answer, citations, steps, project } of turns) {
    const member = project === scope.project ? "" : project;
    const drawing = { title: question, member, extra: idsOf(citations) };
    const chips = h("div.chips", {}, steps.map(chip));
    for (const each of chips.children) each.classList.add("done");
    addTurn(drawing, chips, prose(answer, citations, drawing), allEvidence(steps));
  }
}

/** @param {Api.Conversation[]} conversations */
function listConversations(conversations) {
  const others = conversations.filter((each) => each.session !== session);
  const resume = (/** @type {string} */ earlier) => {
    prefer(sessionKey(), earlier);
    return resumeConversation(earlier);
  };
  const rows = others.map((each) => button(each.title, () => resume(each.session), "suggestion"));
  fill(earlierOnes, h("summary", {}, "Earlier conversations"), rows).hidden = !rows.length;
}

/** Its title brings its picture back. @param {scene.Scene} drawing @param {...Child} content */
function addTurn(drawing, ...content) {
  const title = button(drawing.title ?? "", () => scene.recallAnswer(drawing), "asked");
  const turn = h("article.turn", {}, h("h2", {}, title), ...content);
  introduction.remove();
  byId("new").hidden = false;
  byId("answers").append(turn);
  turn.scrollIntoView({ block: "start" });
  return turn;
}

/** @param {Step[]} steps */
const allEvidence = (steps) =>
  steps.length > 0 &&
  h("details", {}, h("summary", {}, "Cypher and rows"), steps.flatMap(evidence));

/** Draws its evidence, and returns what the panel says. @param {string} question @param {scene.Scene} drawing @param {HTMLElement} chips */
async function answer(question, drawing, chips) {
  const asked = session;
  /** @type {Step[]} */
  const steps = [];
  const draw = (/** @type {string[]} */ ids) =>
    asked === session && scene.drawAnswer(drawing, [...new Set(ids)]);
  const onEvent = (/** @type {Step & {type: string, id: string}} */ event) => {
    if (event.type === "member") drawing.member = event.id === scope.project ? "" : event.id;
    if (event.type === "tool_call") chips.append(chip(event));
    if (event.type !== "tool_result") return;
    const running = chips.querySelector(".chip:not(.done, .failed)");
    running?.classList.add(event.error ? "failed" : "done");
    steps.push(event);
    drawing.focus ??= event.result?.target?.id;
    const proof = (event.paths ?? []).flatMap((path) => path.edges);
    drawing.sums?.push(...proof.map((edge) => ({ ...edge, proof: true })));
    draw(steps.flatMap(nodesOf));
  };
  const result = await call("ask", { question, session }, { onEvent, ...ofProject() });
  const { citations, unverified, paths = [], notices = [] } = result;
  // What was looked at and not used is no evidence.
  const proofs = paths.flatMap((path) => path.nodes);
  await draw(citations.length ? idsOf([...citations, ...proofs]) : []);
  return [
    prose(result.answer, citations, drawing),
    unverified.length > 0 && callout("stale", `Not found in the graph: ${unverified.join(", ")}`),
    ...notices.map((notice) => h("p.facts", {}, withCode(notice))),
    allEvidence(steps),
  ];
}

/** @param {string} text A question, or a whole report. */
export async function ask(text) {
  if (busy === session) return;
  const asked = session;
  busy = asked;
  if (preferences[sessionKey()] !== session) prefer(sessionKey(), session);
  const title = isReport(text) ? text.split("\n")[0].slice(0, LONGEST_TITLE) : text;
  const [chips, reply] = [h("div.chips"), h("div", {}, h("p.muted", {}, "Looking…"))];
  choose("");
  showTab("ask");
  /** @type {scene.Scene} */
  const drawing = { title, extra: [], sums: [] };
  const turn = addTurn(drawing, chips, reply);
  try {
    const said = isReport(text) ? report(text, drawing, session) : answer(text, drawing, chips);
    fill(reply, await said);
  } catch (error) {
    for (const each of chips.querySelectorAll(".chip:not(.done)")) each.classList.add("failed");
    const again = button("Ask again", () => ask(text));
    fill(reply, failure(error), again);
  }
  if (asked === session) showTab("ask");
  turn.scrollIntoView({ block: "start" });
  if (busy === asked) busy = "";
}

function resize() {
  input.rows = 1;
  while (input.value && input.scrollHeight > input.clientHeight + 2 && input.rows < 6) input.rows++;
}

export function startAsking() {
  const form = /** @type {HTMLFormElement} */ (byId("ask"));
  input.addEventListener("input", resize);
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (busy === session || !input.value.trim()) return;
    ask(input.value.trim());
    input.value = "";
    resize();
  });
}
