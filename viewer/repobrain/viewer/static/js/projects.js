// The switcher between projects.

import { call, ofProject, scope } from "./api.js";
import { byId, fill, h } from "./dom.js";

const select = /** @type {HTMLSelectElement} */ (byId("projects"));
let listed = "";
/** @type {(project: string, node?: string, line?: number) => Promise<unknown>} */
let show = async () => {};

/** Opens another project, at a node if one is given. @type {typeof show} */
export const enter = (project, node, line) => show(project, node, line);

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

/** The workspaces first. @param {boolean} [passive] @returns {Promise<Project[]>} */
export async function knownProjects(passive) {
  const options = { passive, ...ofProject() };
  const asked = [call("repos", {}, options), call("workspaces", {}, options)];
  const [{ repos }, { workspaces }] = /** @type {[any, Api.WorkspaceList]} */ (
    await Promise.all(asked)
  );
  const wholes = workspaces.map(({ id, name }) => ({ id, name: `Workspace ${name}`, path: "" }));
  return [...wholes, ...repos];
}

/** A member's id. @param {string | undefined} name */
export const projectNamed = async (name) =>
  (await knownProjects()).find((project) => project.name === name)?.id;

/** @param {typeof show} showProject */
export function startSwitcher(showProject) {
  show = showProject;
  select.addEventListener("change", () => {
    byId("graph").focus();
    show(select.value);
  });
}
