// What the link check found in an app, grouped by jar.

import { call, url } from "../api.js";
import { fill, h } from "../dom.js";
import { count, plural } from "../format.js";
import { lookUpHref, remember } from "../links.js";
import { chip, disclosure, empty, filterBox, paged } from "../widgets.js";

/** @import { Finding, Report, Visit } from "../types.js" */

const AT_ONCE = 50;
const SHORT_PATH = 5;
const WAIT_MS = 500;
/** @type {Record<string, string>} */
const TONES = { error: "bad", warning: "warn", info: "" };

/**
 * @param {string} app
 * @param {Finding} finding
 */
function findingItem(app, finding) {
  const fact = (/** @type {string} */ name, /** @type {import("../dom.js").Child} */ value) =>
    value ? [h("dt", "", name), h("dd", "", value)] : [];
  const code = (/** @type {?string} */ text) => text && h("code", "", text);
  const path = () =>
    h(
      "ol",
      "chain",
      finding.path.map((step) => h("li", "", code(step))),
    );
  return h(
    "li",
    "stack",
    h(
      "div",
      "bar",
      chip(finding.severity, TONES[finding.severity]),
      h("strong", "", finding.error),
      finding.count > 1 && h("span", "quiet", `${count(finding.count)} times`),
      finding.accepted && chip("accepted"),
    ),
    h("p", "", finding.message),
    h(
      "dl",
      "pairs",
      fact(
        "In",
        finding.from && h("a", { href: lookUpHref(app, finding.from) }, code(finding.from)),
      ),
      fact("Needs", code(finding.target)),
      fact("Jar that won", code(finding.target_jar)),
      fact("Would have fitted", code(finding.fitting_jar)),
      fact(
        "Reached by",
        finding.path.length > SHORT_PATH
          ? disclosure(`${finding.path.length} calls from ${finding.path[0]}`, path)
          : finding.path.length > 0 && path(),
      ),
    ),
  );
}

/**
 * The report has the gravest first, so groups keep that order.
 * @param {string} app
 * @param {Finding[]} findings
 */
function groups(app, findings) {
  return [...Map.groupBy(findings, (finding) => finding.from_jar || "The app")].map(
    ([jar, members]) => {
      const tally = [...Map.groupBy(members, (finding) => finding.severity)].map(
        ([severity, some]) =>
          chip(plural(some.length, severity === "info" ? "note" : severity), TONES[severity]),
      );
      const list = () => {
        const items = h("ul", "findings");
        return [items, paged(items, members, (finding) => findingItem(app, finding), AT_ONCE)];
      };
      return h(
        "div",
        "card group",
        disclosure(
          [h("strong", "", jar), ...tally],
          list,
          members.length === findings.length || members[0].severity === "error",
        ),
      );
    },
  );
}

/** @param {Visit} visit */
export async function showFindings({ into, app, query, signal }) {
  /** @type {Report} */
  let report;
  while ((report = await call(url`apps/${app}/findings`, { signal })).pending) {
    fill(into, empty("Checking…", "The check runs when the cores have nothing else to do."));
    await new Promise((resolve) => setTimeout(resolve, WAIT_MS));
  }
  if (report.findings.length === 0) {
    fill(
      into,
      empty(
        "Everything links",
        `No fault was found in ${plural(report.classes, "class", "classes")}.`,
      ),
    );
    return;
  }
  const results = h("div", "stack");
  function draw() {
    const [severity, text] = [query.get("severity"), query.get("filter") ?? ""];
    const shown = report.findings.filter(
      (finding) =>
        (!severity || finding.severity === severity) &&
        Object.values(finding).join(" ").toLowerCase().includes(text),
    );
    fill(
      results,
      shown.length
        ? groups(app, shown)
        : empty("No finding matches", "Try another severity or word."),
    );
  }
  const choices = [
    ["", "All findings"],
    ["error", plural(report.errors, "error")],
    ["warning", plural(report.warnings, "warning")],
    ["info", plural(report.infos, "note")],
  ];
  const severity = h(
    "select",
    { "aria-label": "Severity" },
    choices.map(([value, text]) =>
      h("option", { value, selected: value === query.get("severity") }, text),
    ),
  );
  const change = (/** @type {string} */ key, /** @type {string} */ value) => {
    remember(query, key, value);
    draw();
  };
  severity.addEventListener("change", () => change("severity", severity.value));
  fill(
    into,
    h(
      "div",
      "bar",
      severity,
      filterBox("Filter findings", query.get("filter") ?? "", (text) => change("filter", text)),
    ),
    h(
      "p",
      "quiet",
      `${plural(report.classes, "class", "classes")} checked. An error is a fault that the app's own code can reach; the rest lie in code that is guarded or seems unused.`,
    ),
    results,
  );
  draw();
}
