// One app: its name, its actions and its tabs.

import { call, post, url } from "../api.js";
import { fill, h, refill } from "../dom.js";
import { appHref, tabLink } from "../links.js";
import { follow, live, poll, servedAt } from "../live.js";
import { actionButton, chip, confirmed, empty, failure, stateChip } from "../widgets.js";
import { versionText } from "./apps.js";
import { showClass } from "./class.js";
import { showFindings } from "./findings.js";
import { showAppLoaders } from "./loaders.js";
import { showOverview } from "./overview.js";
import { showThreads } from "./threads.js";

/** @import { App, Visit } from "../types.js" */

const TABS = [
  { path: "", title: "Overview", show: showOverview },
  { path: "loaders", title: "Loaders", show: showAppLoaders },
  { path: "findings", title: "Link check", show: showFindings },
  { path: "threads", title: "Threads", show: showThreads },
];

/** @param {string} name */
async function undeploy(name) {
  if (
    !(await confirmed(
      `Undeploy ${name}?`,
      "It stops, and its sessions end. Its archive or folder moves to webapps/.retired.",
      "Undeploy",
    ))
  )
    return;
  await call(url`apps/${name}`, { method: "DELETE" });
  location.hash = "#/";
  await poll();
}

/** @param {App} app */
function hasEarlierVersion(app) {
  return app.versions.some((version) => version.id < (app.running?.version.id ?? 0));
}

/**
 * @param {App} app
 * @param {HTMLElement} outlet
 */
function actions(app, outlet) {
  const button = (/** @type {string} */ label, /** @type {string} */ verb) =>
    actionButton(label, () => post(url`apps/${app.name}/${verb}`).finally(poll), outlet);
  return [
    ...(app.running
      ? [button("Reload", "reload"), button("Stop", "stop")]
      : [button("Start", "start")]),
    hasEarlierVersion(app) && button("Roll back", "rollback"),
    actionButton("Undeploy", () => undeploy(app.name), outlet, "danger"),
  ];
}

/** @param {App} app */
function title(app) {
  return [
    h("h1", "", app.name),
    stateChip(app),
    app.running && chip(`${versionText(app)} · ${app.running.namespace}`),
    h("a", { href: servedAt(app), target: "_blank" }, `${app.path} ↗`),
  ];
}

/** @param {Visit} visit */
export async function showApp(visit) {
  const [path, ...rest] = visit.rest.split("/");
  const tab = TABS.find((each) => each.path === (path === "class" ? "loaders" : path)) ?? TABS[0];
  const [heading, buttons, outlet, body] = [h("div", "bar"), h("div", "bar"), h("div"), h("div")];
  const tabs = TABS.map((each) => tabLink(appHref(visit.app, each.path), each.title, each === tab));
  fill(
    visit.into,
    h("div", "bar spread", heading, buttons),
    outlet,
    h("nav", { class: "tabs", "aria-label": "App" }, tabs),
    body,
  );
  let leaving = new AbortController();
  visit.signal.addEventListener("abort", () => leaving.abort());

  /** @param {App | undefined} app */
  function tabContent(app) {
    leaving.abort();
    leaving = new AbortController();
    if (!app)
      return empty(`There is no app named ${visit.app}`, h("a", { href: "#/" }, "See the apps"));
    if (!app.running && tab !== TABS[0])
      return empty(`${app.name} is not running`, "This view needs it to be.");
    const into = h("div", "stack");
    (path === "class" ? showClass : tab.show)({
      ...visit,
      into,
      rest: rest.join("/"),
      signal: leaving.signal,
    }).catch((error) => fill(into, failure("This view cannot be shown", error.message)));
    return into;
  }

  if (!live.apps.has(visit.app)) await poll();
  follow(() => {
    const app = live.apps.get(visit.app);
    refill(heading, app && [app.state, app.activity, versionText(app)], () => app && title(app));
    refill(
      buttons,
      app && [!app.running, hasEarlierVersion(app)],
      () => app && actions(app, outlet),
    );
    refill(body, [!app, tab !== TABS[0] && app?.running?.started], () => tabContent(app));
  }, visit.signal);
}
