// The drop zone: uploads archives, and follows each through to its start.

import { call, upload, url } from "../api.js";
import { fill, h } from "../dom.js";
import { plural } from "../format.js";
import { appHref } from "../links.js";
import { follow, live, poll, servedAt } from "../live.js";
import { confirmed, failure } from "../widgets.js";
import { lastStackTrace } from "./log.js";

/** @import { App } from "../types.js" */

const STAGES = ["Upload", "Unpack", "Check", "Start"];
/** @type {Record<string, number>} */
const STAGE_OF = { unpacking: 1, scanning: 2, checking: 2, stopping: 3, starting: 3 };
const STAGE_POLL_MS = 250;

/** Outlives the view, so that a deploy can be followed after a look elsewhere. */
const reports = h("div", { class: "stack", "aria-live": "polite" });

/** @param {App} app */
function success(app) {
  const errors = app.running?.check?.errors;
  return h(
    "div",
    "notice good",
    h("strong", "", app.name),
    " is serving at ",
    h("a", { href: servedAt(app), target: "_blank" }, servedAt(app)),
    errors && [
      ", with ",
      h("a", { href: appHref(app.name, "findings") }, plural(errors, "link error")),
    ],
  );
}

/**
 * @param {string} name
 * @param {File} file
 */
async function deploy(name, file) {
  const progress = h("progress", { value: 0, "aria-label": `Uploading ${name}` });
  const stages = STAGES.map((stage) => h("li", "", stage));
  const report = h(
    "div",
    "",
    h("div", "notice deploying", h("strong", "", name), h("ol", "stages", stages), progress),
  );
  const reach = (/** @type {number} */ stage) =>
    stages.forEach((item, i) => (item.className = i < stage ? "done" : i === stage ? "now" : ""));
  reach(0);
  reports.prepend(report);

  const over = new AbortController();
  const timer = setInterval(poll, STAGE_POLL_MS);
  follow(() => {
    const activity = live.apps.get(name)?.activity;
    if (activity) reach(STAGE_OF[activity]);
  }, over.signal);
  try {
    /** @type {App} */
    const app = await upload(url`apps/${name}`, file, (fraction) => {
      if (fraction < 1) progress.value = fraction;
      else progress.removeAttribute("value");
    });
    fill(report, success(app));
  } catch (error) {
    const log = await call(url`apps/${name}/log`).catch(() => ({ records: [] }));
    fill(
      report,
      failure(
        `${name} was not deployed`,
        /** @type {Error} */ (error).message,
        lastStackTrace(log.records),
      ),
    );
  }
  over.abort();
  clearInterval(timer);
  await poll();
}

/** @param {File[]} files */
async function deployAll(files) {
  for (const report of [...reports.children])
    if (!report.querySelector(".deploying")) report.remove();
  for (const file of files) {
    const name = file.name.replace(/(##.*)?\.(war|jar)$/i, "");
    if (name === file.name) {
      reports.prepend(failure(`${name} was not deployed`, "Only .war and .jar files can be."));
    } else if (
      !live.apps.has(name) ||
      (await confirmed(
        `Replace ${name}?`,
        "Requests wait while the new version starts. If it fails, the old one comes back.",
        "Replace",
      ))
    ) {
      deploy(name, file);
    }
  }
}

/** @param {AbortSignal} signal */
export function dropZone(signal) {
  const picker = h("input", { type: "file", accept: ".war,.jar", multiple: true, hidden: true });
  const zone = h(
    "div",
    "drop-zone",
    h("span", "", "Drop a WAR here to deploy it. Its name gives its path."),
    h("button", { class: "primary", onclick: () => picker.click() }, "Choose a file"),
    picker,
  );
  picker.addEventListener("change", () => {
    deployAll([...(picker.files ?? [])]);
    picker.value = "";
  });
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    document.addEventListener(
      type,
      (event) => {
        event.preventDefault();
        zone.classList.toggle("over", type === "dragover");
        if (type === "drop") deployAll([...(event.dataTransfer?.files ?? [])]);
      },
      { signal },
    );
  }
  return [zone, reports];
}
