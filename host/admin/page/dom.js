// Builds elements. Text only ever becomes text nodes, so no name from an archive can be markup.

/** @typedef {Node | string | null | undefined | false | 0} Leaf */
/** @typedef {Leaf | Leaf[]} Child */

/** @param {Child[]} children */
function nodes(children) {
  return /** @type {(Node | string)[]} */ (children.flat().filter(Boolean));
}

/**
 * @param {Element} element
 * @param {Record<string, unknown>} attributes "on…" adds a listener; false and null are left out
 */
function assign(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) {
      element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    } else if (value !== false && value != null) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown> | string} attributes or just the class
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  assign(element, typeof attributes === "string" ? { class: attributes || null } : attributes);
  element.append(...nodes(children));
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, unknown>} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  assign(element, attributes);
  element.append(...nodes(children));
  return element;
}

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...nodes(children));
}

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Fills an element only if its data has changed, so that a refresh takes no focus or selection.
 * @param {Element} element
 * @param {unknown} data
 * @param {() => Child} draw
 */
export function refill(element, data, draw) {
  const key = JSON.stringify(data);
  if (drawnFrom.get(element) === key) return;
  drawnFrom.set(element, key);
  fill(element, draw());
}
