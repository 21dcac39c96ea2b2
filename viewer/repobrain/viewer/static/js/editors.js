// The link that opens a file in the user's editor, by the kind of address that the editor registers.

import { h } from "./dom.js";
import { prefer, preferences } from "./preferences.js";

/** @typedef {(path: string, line: number) => string} Address */

/** @param {string} scheme @returns {Address} */
const byPath = (scheme) => (path, line) => `${scheme}://file${path}:${line}`;
/** @param {string} scheme @returns {Address} */
const byQuery = (scheme) => (path, line) => `${scheme}://open?file=${path}&line=${line}`;

/** @type {Record<string, Address>} */
const EDITORS = {
  "VS Code": byPath("vscode"),
  VSCodium: byPath("vscodium"),
  Cursor: byPath("cursor"),
  Windsurf: byPath("windsurf"),
  Zed: byPath("zed"),
  "IntelliJ IDEA": byQuery("idea"),
  PyCharm: byQuery("pycharm"),
  WebStorm: byQuery("webstorm"),
  GoLand: byQuery("goland"),
  "Sublime Text": (path, line) => `subl://open?url=file://${path}&line=${line}`,
};

/** @param {string} file @param {number} line */
export function editorLink(file, line) {
  const path = ["", ...file.split(/[\\/]/).filter(Boolean).map(encodeURIComponent)].join("/");
  const link = h("a.link", { target: "_blank", rel: "noreferrer" }, "Open in");
  const options = Object.keys(EDITORS).map((name) => h("option", {}, name));
  const select = /** @type {HTMLSelectElement} */ (
    h("select", { "aria-label": "Editor" }, options)
  );
  const aim = () => link.setAttribute("href", EDITORS[select.value](path, line));
  if (preferences.editor in EDITORS) select.value = preferences.editor;
  select.addEventListener("change", () => {
    prefer("editor", select.value);
    aim();
  });
  aim();
  return h("span.editor", {}, link, select);
}
