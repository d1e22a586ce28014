// The apps and the host as they are now, polled for all views at once, with recent rates.

import { call, hasToken } from "./api.js";

/** @import { App, Host } from "./types.js" */
/** @typedef {{requests: number, latency: number, cpu: number}} Rates */

export const POINTS = 60;
const POLL_MS = 2000;

export const live = {
  /** @type {Map<string, App>} */
  apps: new Map(),
  /** @type {Map<string, Rates[]>} */
  rates: new Map(),
  /** @type {?Host} */
  host: null,
  offline: false,
};

const changes = new EventTarget();
let polledAt = 0;
let turn = 0;

/**
 * Calls `draw` now and after each poll, until the signal fires.
 * @param {() => void} draw
 * @param {AbortSignal} [signal]
 */
export function follow(draw, signal) {
  changes.addEventListener("change", draw, { signal });
  draw();
}

/**
 * @param {App} app
 * @param {number} seconds since the poll before
 */
function withNewRates(app, seconds) {
  const before = live.apps.get(app.name)?.counters;
  if (!before) return [];
  const rise = (/** @type {string} */ key) => Math.max(0, app.counters[key] - before[key]);
  const requests = rise("requests");
  const now = {
    requests: requests / seconds,
    latency: requests && rise("latency_seconds") / requests,
    cpu: rise("cpu_seconds") / seconds,
  };
  return [...(live.rates.get(app.name) ?? []), now].slice(-POINTS);
}

export async function poll() {
  const mine = ++turn;
  try {
    /** @type {[{apps: App[]}, Host]} */
    const [{ apps }, host] = [await call("apps"), await call("host")];
    if (mine !== turn) return; // a later poll has newer news
    const seconds = (performance.now() - polledAt) / 1000;
    polledAt = performance.now();
    live.rates = new Map(apps.map((app) => [app.name, withNewRates(app, seconds)]));
    live.apps = new Map(apps.map((app) => [app.name, app]));
    live.host = host;
    live.offline = false;
  } catch {
    live.offline = hasToken();
  }
  changes.dispatchEvent(new Event("change"));
}

export async function pollForever() {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (hasToken() && !document.hidden) await poll();
  }
}

/**
 * Where the app is served, taking the apps' port to be on this page's machine.
 * @param {App} app
 */
export function servedAt(app) {
  const path = app.path.split("/").map(encodeURIComponent).join("/").replace(/\/?$/, "/");
  return `${live.host?.apps_scheme}://${location.hostname}:${live.host?.apps_port}${path}`;
}
