// All apps, with their state and live charts.

import { chart, MEASURES } from "../charts.js";
import { fill, h, refill } from "../dom.js";
import { plural } from "../format.js";
import { appHref, remember } from "../links.js";
import { follow, live, servedAt } from "../live.js";
import { chip, empty, filterBox, stateChip, table } from "../widgets.js";
import { dropZone } from "./deploy.js";

/** @import { App, Visit } from "../types.js" */

/** @param {App} app */
export function versionText(app) {
  const version = app.running?.version;
  return version && (version.id ? `v${version.id}` : "folder");
}

/** @param {App} app */
function linkCheck(app) {
  const check = app.running?.check;
  if (!check) return h("span", "quiet", "–");
  const [text, tone] = check.errors
    ? [plural(check.errors, "error"), "bad"]
    : check.warnings
      ? [plural(check.warnings, "warning"), "warn"]
      : ["clean", ""];
  return h("a", { href: appHref(app.name, "findings") }, chip(text, tone));
}

/**
 * @param {HTMLTableRowElement} row
 * @param {App} app
 */
function updateRow(row, app) {
  const [name, state, version, check, ...charts] = row.cells;
  refill(name, app.state, () => [
    h("a", { class: "name", href: appHref(app.name) }, app.name),
    h("a", { class: "quiet path", href: servedAt(app), target: "_blank" }, `${app.path} ↗`),
  ]);
  refill(state, [app.state, app.activity, app.error], () => [
    stateChip(app),
    app.error && h("a", { class: "brief", href: appHref(app.name), title: app.error }, app.error),
  ]);
  refill(version, [versionText(app), app.running?.namespace], () => [
    versionText(app),
    h("span", "quiet path", app.running?.namespace),
  ]);
  refill(check, app.running?.check, () => linkCheck(app));
  const rates = live.rates.get(app.name) ?? [];
  const busy = rates.some((point) => point.requests || point.cpu);
  MEASURES.forEach((measure, i) => refill(charts[i], busy && rates, () => chart(measure, rates)));
}

/** @param {Visit} visit */
export function showApps({ into, query, signal }) {
  const headings = [
    "App",
    "State",
    "Version",
    "Link check",
    ...MEASURES.map((measure) => measure.title),
  ];
  const body = h("tbody");
  const listing = table(headings, body, "apps");
  const nothing = h("div");
  /** @type {Map<string, HTMLTableRowElement>} */
  let rows = new Map();

  function draw() {
    const wanted = query.get("filter") ?? "";
    const apps = [...live.apps.values()].filter((app) =>
      `${app.name} ${app.state}`.toLowerCase().includes(wanted),
    );
    rows = new Map(
      apps.map(({ name }) => [
        name,
        rows.get(name) ??
          h(
            "tr",
            "",
            headings.map(() => h("td")),
          ),
      ]),
    );
    refill(body, [...rows.keys()], () => [...rows.values()]);
    for (const app of apps) updateRow(/** @type {HTMLTableRowElement} */ (rows.get(app.name)), app);
    listing.hidden = apps.length === 0;
    refill(
      nothing,
      [apps.length, live.apps.size],
      () =>
        apps.length === 0 &&
        (live.apps.size
          ? empty("No app matches", "The filter looks at names and states.")
          : empty(
              "No apps yet",
              "Drop a WAR on this page, or copy one into ",
              h("code", "", `${live.host?.base}/webapps`),
              ".",
            )),
    );
  }

  const filter = filterBox("Filter apps", query.get("filter") ?? "", (text) => {
    remember(query, "filter", text);
    draw();
  });
  fill(into, h("div", "bar", h("h1", "", "Apps"), filter), dropZone(signal), listing, nothing);
  follow(draw, signal);
}
