// Pieces that several parts of the page show.

import { ToolError } from "./api.js";
import { byId, fill, h, svg, withCode } from "./dom.js";
import { badgesOf, kindOf, toneOf } from "./kinds.js";

const TOAST_MILLISECONDS = 5000;
let toastTimer = 0;

/** @param {string} tone */
export const toned = (tone) => `--tone: var(--${tone})`;

/** @param {string} kind @param {string} tone */
export function icon(kind, tone = kindOf(kind).tone) {
  const look = { class: "icon", viewBox: "0 0 16 16", style: toned(tone), "aria-hidden": "true" };
  return svg("svg", look, svg("path", { d: kindOf(kind).icon }));
}

/** @param {string} text @param {(event: any) => unknown} onclick @param {string} [classes] As in "link.all". */
export const button = (text, onclick, classes) =>
  h(classes ? `button.${classes}` : "button", { type: "button", onclick }, text);

/** @param {Api.Card} node */
export const badges = (node) =>
  badgesOf(node).map(({ text, tone }) =>
    h("span.badge", { style: `background: var(--${tone}-badge); color: var(--${tone}-ink)` }, text),
  );

/** @param {Api.Card} node @param {string | undefined} remark @param {object} attributes */
export const row = (node, remark, attributes) =>
  h(
    "button.row",
    { type: "button", ...attributes },
    icon(node.kind, toneOf(node)),
    h("span", {}, node.label, badges(node), remark && h("small", {}, withCode(remark))),
  );

/** The cause and the next step. @param {unknown} error */
export const explain = (error) =>
  error instanceof ToolError ? `${error.message}\n${error.nextStep}`.trim() : String(error);

/** @param {string} tone @param {...Child} content */
export const callout = (tone, ...content) => h("div.callout", { style: toned(tone) }, ...content);

/** @param {unknown} error */
export const failure = (error) =>
  callout("conflict", h("p.body", { role: "alert" }, withCode(explain(error))));

/** @param {string} text */
export function toast(text) {
  const element = fill(byId("toast"), withCode(text));
  element.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.toggleAttribute("hidden", true), TOAST_MILLISECONDS);
}

/** Covers the canvas with what is wrong, and what to do. @param {string} title @param {string} text @param {Part} [action] */
export function showState(title, text, action) {
  const logo = h("img", { src: "icon.svg", alt: "", width: 48, height: 48 });
  fill(byId("state"), logo, h("h2", {}, title), h("p", {}, withCode(text)), action).hidden = false;
}

export const hideState = () => byId("state").toggleAttribute("hidden", true);

/** @param {"ask" | "detail"} name */
export function showTab(name) {
  byId("answers").hidden = name !== "ask";
  byId("detail").hidden = name !== "detail";
  byId("ask-tab").setAttribute("aria-selected", String(name === "ask"));
  byId("detail-tab").setAttribute("aria-selected", String(name === "detail"));
}
