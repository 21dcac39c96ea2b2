// Light or dark: as the user chose, or else as the system is.

import { restyle } from "./graph.js";
import { prefer, preferences } from "./preferences.js";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const theme = () => preferences.theme ?? (systemIsDark.matches ? "dark" : "light");

export function applyTheme() {
  document.documentElement.dataset.theme = theme();
  restyle();
}

export function switchTheme() {
  prefer("theme", theme() === "dark" ? "light" : "dark");
  applyTheme();
}

systemIsDark.addEventListener("change", applyTheme);
