// The switcher between projects.

import { call, scope } from "./api.js";
import { byId, fill, h } from "./dom.js";

const select = /** @type {HTMLSelectElement} */ (byId("projects"));
let listed = "";

export const projectName = () => select.selectedOptions[0]?.textContent ?? "";

/** @param {Project} open @param {Project[]} known */
export function showProjects(open, known = []) {
  const all = known.some(({ id }) => id === open.id) ? known : [open, ...known];
  const names = all.map(({ id, name, path }) => {
    const isUnique = all.filter((other) => other.name === name).length === 1;
    return [id, isUnique ? name : `${name} (${path})`];
  });
  // Filling it again would close it under the user's hand.
  if (listed !== JSON.stringify(names)) {
    const options = names.map(([value, name]) => h("option", { value }, name));
    fill(select, options);
  }
  listed = JSON.stringify(names);
  select.value = scope.project;
}

/** @param {boolean} [passive] @returns {Promise<Project[]>} */
export const knownProjects = async (passive) => (await call("repos", {}, { passive })).repos;

/** @param {(project: string) => unknown} show */
export function startSwitcher(show) {
  select.addEventListener("change", () => {
    byId("graph").focus();
    show(select.value);
  });
}
