// What the Ask tab shows before the first question: what the project is, and where to begin.

import { ask, introduction } from "./ask.js";
import { fill, h } from "./dom.js";
import * as scene from "./scene.js";
import { section } from "./sections.js";
import { events, waysIn } from "./summary.js";
import { button } from "./widgets.js";

const LISTED = 3;

function introduce() {
  const { counts, nodes, title, about } = scene.content();
  if (!counts || scene.current().input?.folder !== ".") return;
  const sections = waysIn();
  const engine = sections.find((each) => each.title === "The engine")?.items ?? [];
  // A method's name with its class is the least likely to be ambiguous.
  const code = (engine.find(({ node }) => node.label.includes(".")) ?? engine[0])?.node.label;
  const part = nodes.find((node) => node.part)?.detail;
  const hasPast = Boolean(counts.commit || counts.commits);
  const questions = [
    code && `What breaks if I change ${code}?`,
    hasPast && code && `Why was ${code} changed?`,
    hasPast && part && `Who should I ask about ${part}?`,
  ];
  const numbers = Object.entries(counts).map(
    ([name, count]) =>
      count > 0 && h("div", {}, h("b", {}, count.toLocaleString("en")), h("span", {}, name)),
  );
  fill(
    introduction,
    h("h2", {}, title),
    about && h("p.about", { title: about }, about),
    h("div.numbers", {}, numbers),
    questions.some(Boolean) && h("h3", {}, "Ask, or paste a bug report"),
    questions.map((text) => text && button(text, () => ask(text), "suggestion")),
    sections.flatMap((each) => {
      const items = each.items.slice(0, LISTED);
      return section({ ...each, items, total: each === sections[0] && code ? 0 : each.total });
    }),
  );
}

export const startIntroduction = () => events.addEventListener("described", introduce);
