// Building elements. Strings only ever become text nodes, so no data can become markup.

/**
 * @param {string} spec A tag and its classes, as in "span.chip.done".
 * @param {Record<string, any>} [attributes] Those named "on…" are listeners.
 * @param {...Child} children
 */
export function h(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== null) element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {...(Node | string)} children */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @param {number} count @param {string} noun */
export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {HTMLElement} element @param {...Child} children */
export function fill(element, ...children) {
  element.replaceChildren(.../** @type {(Node | string)[]} */ (children.flat().filter(Boolean)));
  return element;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** A message in which `backticks` mark commands. @param {string} text */
export const withCode = (text) =>
  text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? h("code", {}, part) : part));

/** @param {string} spec @param {string | undefined} url @param {string} text */
export function externalLink(spec, url, text) {
  const safe = url && /^https?:\/\//.test(url);
  return safe ? h(spec, { href: url, target: "_blank", rel: "noreferrer" }, text) : null;
}

export const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;
