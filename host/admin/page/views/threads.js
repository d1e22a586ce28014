// A thread dump, of one app or of the whole host by app.

import { call, url } from "../api.js";
import { fill, h } from "../dom.js";
import { plural } from "../format.js";
import { actionButton, chip, disclosure, empty } from "../widgets.js";

/** @import { Thread, Visit } from "../types.js" */

const FEW = 5;
/** @type {Record<string, string>} */
const TONES = { RUNNABLE: "good", BLOCKED: "bad" };

/**
 * @param {Thread} thread
 * @param {boolean} open
 */
function threadItem(thread, open) {
  const summary = [
    h("strong", "", thread.name),
    thread.stack.length === 0
      ? chip("outside Java")
      : chip(thread.state.toLowerCase().replace("_", " "), TONES[thread.state]),
    h("code", "quiet", thread.stack[0]),
  ];
  return h(
    "div",
    "group",
    disclosure(
      summary,
      () => h("pre", "", thread.stack.join("\n") || "It runs no Java code just now."),
      open,
    ),
  );
}

/** @param {Visit} visit */
export async function showThreads({ into, app }) {
  const [outlet, list] = [h("div"), h("div", "stack")];
  async function draw() {
    /** @type {{threads: Thread[]}} */
    const { threads } = await call(app ? url`apps/${app}/threads` : "threads");
    const byApp = [...Map.groupBy(threads, (thread) => thread.app)].sort(([a], [b]) =>
      a === null ? 1 : b === null ? -1 : a.localeCompare(b),
    );
    fill(
      list,
      threads.length === 0
        ? empty("No threads", "This app has started none, and is serving no request just now.")
        : byApp.flatMap(([owner, own]) => [
            h(
              "h2",
              "",
              owner ?? "The host and the JVM",
              " ",
              h("span", "quiet", plural(own.length, "thread")),
            ),
            h(
              "div",
              "card",
              own.map((thread) => threadItem(thread, threads.length <= FEW)),
            ),
          ]),
    );
  }
  fill(
    into,
    h("div", "bar", !app && h("h1", "", "Threads"), actionButton("Take again", draw, outlet)),
    outlet,
    list,
  );
  await draw();
}
