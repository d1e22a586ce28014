// The box for a class or resource name, with completion: an ARIA combobox.

import { call, url } from "../api.js";
import { fill, h } from "../dom.js";
import { lookUpHref } from "../links.js";

/**
 * @param {string} app
 * @param {string} value
 */
export function nameSearch(app, value) {
  const list = h("ul", {
    id: "names",
    role: "listbox",
    class: "card",
    "aria-label": "Names",
    hidden: true,
  });
  const input = h("input", {
    id: "name",
    value,
    role: "combobox",
    autocomplete: "off",
    spellcheck: "false",
    "aria-autocomplete": "list",
    "aria-controls": "names",
    "aria-expanded": "false",
    placeholder: "A class or resource, such as Logger or logback.xml",
  });
  /** @type {string[]} */
  let names = [];
  let chosen = -1;

  /** @param {string} name */
  function go(name) {
    show([]);
    if (name) location.hash = lookUpHref(app, name);
  }

  /**
   * @param {string[]} shown
   * @param {number} [index]
   */
  function show(shown, index = -1) {
    [names, chosen] = [shown, index];
    fill(
      list,
      names.map((name, i) =>
        h(
          "li",
          {
            id: `name-${i}`,
            role: "option",
            "aria-selected": String(i === chosen),
            onmousedown: () => go(name),
          },
          name,
        ),
      ),
    );
    list.hidden = names.length === 0;
    input.ariaExpanded = String(!list.hidden);
    input.setAttribute("aria-activedescendant", chosen < 0 ? "" : `name-${chosen}`);
    list.children[chosen]?.scrollIntoView({ block: "nearest" });
  }

  input.addEventListener("input", async () => {
    const typed = input.value;
    /** @type {{names: {name: string}[]}} */
    const reply = typed.trim()
      ? await call(url`apps/${app}/names?q=${typed}`).catch(() => ({ names: [] }))
      : { names: [] };
    if (typed === input.value && document.activeElement === input)
      show(reply.names.map(({ name }) => name));
  });
  input.addEventListener("blur", () => show([]));
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") show([]);
    if (!step || names.length === 0) return;
    event.preventDefault();
    show(names, (Math.max(chosen, -step) + step + names.length) % names.length);
  });

  /** A bare word stands for the best completion, since few classes have no package. */
  function submit(/** @type {Event} */ event) {
    event.preventDefault();
    const typed = input.value.trim();
    go(names[chosen] ?? (/[./]/.test(typed) ? typed : (names[0] ?? typed)));
  }

  return h(
    "form",
    { class: "name-search", role: "search", onsubmit: submit },
    h("label", { for: "name" }, "Why this class?"),
    h("div", "combo", input, list),
    h("button", "primary", "Look up"),
  );
}
