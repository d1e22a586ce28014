// Stopped loaders that are still in memory, and the path that holds each.

import { call, post, url } from "../api.js";
import { fill, h, refill } from "../dom.js";
import { moment, plural } from "../format.js";
import { follow } from "../live.js";
import { actionButton, chip, empty } from "../widgets.js";

/** @import { Leaks, Stopped, Visit } from "../types.js" */

/**
 * @param {Stopped} loader
 * @param {HTMLElement} into
 */
async function showPath(loader, into) {
  /** @type {{steps: string[], soft: boolean}} */
  const { steps, soft } = await post(url`leaks/${loader.id}/path`);
  fill(
    into,
    steps.length === 0
      ? h("p", "", "Nothing holds it. It goes at the next collection.")
      : h(
          "ol",
          "chain",
          steps.map((step) => h("li", "", h("code", "", step.replace(" -> ", " → ")))),
        ),
    soft &&
      h(
        "p",
        "quiet",
        "The path passes through a soft reference, so it lasts only until memory is short.",
      ),
  );
}

/** @param {Visit} visit */
export async function showLeaks({ into, signal }) {
  const [outlet, list] = [h("div"), h("div", "stack")];
  /** @type {Map<number, HTMLElement>} */
  const paths = new Map();

  /** @param {Stopped} loader */
  function loaderCard(loader) {
    const path = paths.get(loader.id) ?? h("div", "stack");
    paths.set(loader.id, path);
    return h(
      "section",
      "card padded stack",
      h(
        "div",
        "bar spread",
        h(
          "div",
          "bar",
          h("h2", "", loader.name),
          loader.leaked ? chip("leaked", "bad") : chip("awaits collection", "warn"),
          h(
            "span",
            "quiet",
            `Stopped ${moment(loader.stopped)}, with ${plural(loader.classes, "class", "classes")}`,
          ),
        ),
        actionButton("Find what holds it", () => showPath(loader, path), path),
      ),
      path,
    );
  }

  /** @param {Leaks} leaks */
  function draw(leaks) {
    refill(list, leaks, () =>
      leaks.loaders.length
        ? leaks.loaders.map(loaderCard)
        : empty(
            "No leaks",
            leaks.collected
              ? `Every stopped loader has been collected: ${leaks.collected} so far.`
              : "When an app stops, its loader shows here until it is collected.",
          ),
    );
  }

  fill(
    into,
    h(
      "div",
      "bar",
      h("h1", "", "Leaks"),
      actionButton("Collect now", () => post("leaks/collect").then(draw), outlet),
    ),
    h("p", "quiet", "Collecting and finding a path both pause every app for a moment."),
    outlet,
    list,
  );
  follow(() => call("leaks", { signal }).then(draw, () => {}), signal); // the frame says when the host does not answer
}
