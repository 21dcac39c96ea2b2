// What the user chose, which the viewer keeps between runs.

import { call } from "./api.js";
import { explain, toast } from "./widgets.js";

/** @type {Record<string, string>} */
export const preferences = {};

/** @param {string} name @param {string} value */
export function prefer(name, value) {
  preferences[name] = value;
  return call("prefer", { [name]: value }).catch((error) => toast(explain(error)));
}
