// Elements are made only here, and text is only ever added as text.

/** @typedef {Record<string, any>} Attributes Those that start with `on` are listeners. */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {any[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/**
 * Children may be nested in lists. Those that are false, null or empty are left out.
 * @template {Element} E
 * @param {E} element
 * @param {...any} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** @type {(tag: string, attributes?: Attributes, ...children: any[]) => HTMLElement} */
export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

/** @type {(shape: Shape) => SVGElement} */
export function svgOf([tag, attributes, ...children]) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  const inner = children.map((child) => (typeof child === "string" ? child : svgOf(child)));
  return filled(element, attributes, inner);
}

/** @type {(id: string) => any} */
export const byId = (id) => document.getElementById(id);

/** @type {(label: any, onclick: () => unknown, attributes?: Attributes) => HTMLElement} */
export const button = (label, onclick, attributes = {}) => html("button", { type: "button", onclick, ...attributes }, label);

/** @type {(label: any, onclick: () => unknown, attributes?: Attributes) => HTMLElement} */
export const link = (label, onclick, attributes = {}) => button(label, onclick, { class: "link", ...attributes });

let noticeTimer = 0;

/** @type {(text: string, isProblem?: boolean) => void} */
export function notify(text, isProblem = false) {
  fill(byId("notice"), text).className = isProblem ? "problem" : "";
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => fill(byId("notice")), 8000);
}

/** @type {(name: string) => void} */
export function showTab(name) {
  for (const tab of document.querySelectorAll("[role=tab]")) {
    const own = tab.getAttribute("data-tab") ?? "";
    tab.setAttribute("aria-selected", String(own === name));
    byId(own).hidden = own !== name;
  }
  document.body.dataset.tab = name;
  dispatchEvent(new Event("tabshown"));
}
