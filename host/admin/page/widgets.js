// The small parts that several views use.

import { fill, h } from "./dom.js";

/** @import { Child } from "./dom.js" */

/**
 * @param {string} text
 * @param {string} [tone] good, warn, bad or info
 */
export function chip(text, tone = "") {
  return h("span", `chip ${tone}`, text);
}

/** @type {Record<string, string>} */
const STATE_TONES = { running: "good", starting: "info", waiting: "info", failed: "bad" };

/** @param {import("./types.js").App} app */
export function stateChip(app) {
  return chip(app.activity ?? app.state, app.activity ? "info" : STATE_TONES[app.state]);
}

/**
 * @param {string} title
 * @param {Child[]} advice
 */
export function empty(title, ...advice) {
  return h("div", "empty", h("h2", "", title), h("p", "", ...advice));
}

/**
 * @param {string} title
 * @param {string} cause
 * @param {Child[]} more
 */
export function failure(title, cause, ...more) {
  return h(
    "div",
    { class: "notice bad", role: "alert" },
    h("strong", "", title),
    h("p", "cause", cause),
    ...more,
  );
}

/**
 * A wide table scrolls sideways by itself, also from the keyboard.
 * @param {Child[]} headings
 * @param {HTMLElement | HTMLElement[]} body a tbody, or its rows
 * @param {string} [style]
 */
export function table(headings, body, style = "") {
  const head = h(
    "thead",
    "",
    h(
      "tr",
      "",
      headings.map((text) => h("th", { scope: "col" }, text)),
    ),
  );
  return h(
    "div",
    { class: "scroller card", tabindex: 0 },
    h("table", style, head, Array.isArray(body) ? h("tbody", "", body) : body),
  );
}

/**
 * A section whose content is built when it is first opened.
 * @param {Child} summary
 * @param {() => Child} build
 * @param {boolean} [open]
 */
export function disclosure(summary, build, open = false) {
  const details = h("details", { open }, h("summary", "", summary));
  const content = details.appendChild(h("div"));
  if (open) fill(content, build());
  else details.addEventListener("toggle", () => fill(content, build()), { once: true });
  return details;
}

/**
 * Shows the first items of a long list, and more on request.
 * @template Item
 * @param {HTMLElement} list
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} draw
 * @param {number} step
 * @returns {HTMLElement} the button that asks for more, to put after the list
 */
export function paged(list, items, draw, step) {
  const more = h("button", { class: "more", onclick: extend });
  let shown = 0;
  function extend() {
    list.append(...items.slice(shown, (shown += step)).map(draw));
    more.hidden = shown >= items.length;
    more.textContent = `Show more (${items.length - shown} left)`;
  }
  list.replaceChildren();
  extend();
  return more;
}

/**
 * @param {string} label
 * @param {string} value
 * @param {(text: string) => void} changed gets the text in lower case
 */
export function filterBox(label, value, changed) {
  const input = h("input", { type: "search", placeholder: label, "aria-label": label, value });
  input.addEventListener("input", () => changed(input.value.trim().toLowerCase()));
  return input;
}

/**
 * A button that is out of use while its action runs, and shows in `outlet` why that failed.
 * @param {string} label
 * @param {() => Promise<unknown>} action
 * @param {HTMLElement} outlet
 * @param {string} [style]
 */
export function actionButton(label, action, outlet, style = "") {
  const button = h("button", style, label);
  button.addEventListener("click", async () => {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    fill(outlet);
    await action().catch((error) => fill(outlet, failure(`${label} failed`, error.message)));
    button.ariaBusy = null;
  });
  return button;
}

/**
 * @param {string} question
 * @param {string} consequence
 * @param {string} verb
 * @returns {Promise<boolean>}
 */
export function confirmed(question, consequence, verb) {
  const dialog = h(
    "dialog",
    { class: "card", "aria-label": question },
    h("h2", "", question),
    h("p", "", consequence),
  );
  dialog.append(
    h(
      "div",
      "bar",
      h("button", { autofocus: true, onclick: () => dialog.close() }, "Cancel"),
      h("button", { class: "danger", onclick: () => dialog.close("yes") }, verb),
    ),
  );
  document.body.appendChild(dialog).showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}
