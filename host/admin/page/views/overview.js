// An app's charts, counters, versions and log.

import { call, post, url } from "../api.js";
import { chart, MEASURES } from "../charts.js";
import { fill, h, refill } from "../dom.js";
import { bytes, count, duration, moment } from "../format.js";
import { follow, live, poll } from "../live.js";
import { actionButton, chip, failure, table } from "../widgets.js";
import { lastStackTrace, logLine } from "./log.js";

/** @import { App, LogRecord, Visit } from "../types.js" */

const LINES_SHOWN = 500;

/** @param {App} app */
function facts({ counters, running }) {
  const pairs = [
    ["Requests", count(counters.requests)],
    ["Errors", count(counters.errors)],
    ["Refused", count(counters.rejected)],
    ["Active", count(counters.active)],
    ["Queued", count(counters.queued)],
    ["Sessions", count(counters.sessions)],
    ["Threads", count(counters.threads)],
    ["Classes", count(counters.classes)],
    ["Allocated", bytes(counters.allocated_bytes)],
    ["Start took", running ? duration(running.start_ms / 1000) : "–"],
  ];
  return pairs.map(([name, value]) => h("div", "", h("dt", "", name), h("dd", "", value)));
}

/** @param {App} app */
function versions(app) {
  const outlet = h("div");
  const rows = app.versions
    .toReversed()
    .map((version) =>
      h(
        "tr",
        "",
        h("td", "", `v${version.id}`),
        h("td", "", moment(version.deployed)),
        h("td", "", bytes(version.size)),
        h(
          "td",
          "",
          version.id === app.running?.version.id
            ? chip("running", "good")
            : actionButton(
                "Switch to this",
                () => post(url`apps/${app.name}/rollback?version=${version.id}`).finally(poll),
                outlet,
              ),
        ),
      ),
    );
  return (
    rows.length > 0 && [
      h("h2", "", "Versions"),
      table(["Version", "Deployed", "Size", "State"], rows),
      outlet,
    ]
  );
}

/** @param {Visit} visit */
export async function showOverview({ into, app: name, signal }) {
  const [problem, charts, counters] = [
    h("div"),
    h("div", "big-charts"),
    h("dl", "facts card padded"),
  ];
  const [kept, log] = [
    h("div", "stack"),
    h("ol", { class: "log card", tabindex: 0, "aria-label": "Log" }),
  ];
  fill(into, problem, charts, counters, kept, h("h2", "", "Log"), log);
  let lastSerial = 0;

  /** @param {App} app */
  async function drawLog(app) {
    /** @type {{records: LogRecord[]}} */
    const { records } = await call(url`apps/${name}/log`, { signal });
    const atEnd = log.scrollTop + log.clientHeight >= log.scrollHeight - 4;
    const fresh = records.filter((record) => record.serial > lastSerial);
    lastSerial = fresh.at(-1)?.serial ?? lastSerial;
    log.append(...fresh.map(logLine));
    while (log.children.length > LINES_SHOWN) log.firstElementChild?.remove();
    if (atEnd) log.scrollTop = log.scrollHeight;
    const title = app.running
      ? "The last deploy failed, so an earlier version serves"
      : "It failed to start";
    refill(
      problem,
      [app.error, title],
      () => app.error && failure(title, app.error, lastStackTrace(records)),
    );
  }

  follow(() => {
    const app = live.apps.get(name);
    if (!app) return;
    const rates = live.rates.get(name) ?? [];
    fill(
      charts,
      MEASURES.map((measure) =>
        h("div", "card padded", h("h3", "", measure.title), chart(measure, rates)),
      ),
    );
    refill(counters, app.counters, () => facts(app));
    refill(kept, [app.versions, app.running?.version], () => versions(app));
    drawLog(app).catch(() => {}); // the frame says when the host does not answer
  }, signal);
}
