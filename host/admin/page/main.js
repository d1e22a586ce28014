// Picks the view that the URL names, and keeps the frame around it up to date.

import { hasToken, keepToken } from "./api.js";
import { fill, h, refill } from "./dom.js";
import { bytes } from "./format.js";
import { tabLink } from "./links.js";
import { follow, live, poll, pollForever } from "./live.js";
import { showApp } from "./views/app.js";
import { showApps } from "./views/apps.js";
import { showLeaks } from "./views/leaks.js";
import { showLibraries } from "./views/libraries.js";
import { showHostLoaders } from "./views/loaders.js";
import { showSignIn } from "./views/sign-in.js";
import { showThreads } from "./views/threads.js";
import { empty, failure } from "./widgets.js";

/** @import { Visit } from "./types.js" */

/** @type {{path: string, title: string, show: (visit: Visit) => unknown}[]} */
const SECTIONS = [
  { path: "apps", title: "Apps", show: (visit) => (visit.app ? showApp : showApps)(visit) },
  { path: "loaders", title: "Loaders", show: showHostLoaders },
  { path: "libraries", title: "Libraries", show: showLibraries },
  { path: "leaks", title: "Leaks", show: showLeaks },
  { path: "threads", title: "Threads", show: showThreads },
];

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

let leaving = new AbortController();

/** The printed link has the token in its fragment, which must not stay in the history. */
function takeTokenFromLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token || !location.hash.startsWith("#token=")) return;
  keepToken(token);
  history.replaceState(null, "", "#/");
}

/** @param {Visit} visit */
async function showSection(visit) {
  const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
  const [name, app = "", ...rest] = path.split("/").map(decodeURIComponent);
  const section = SECTIONS.find((each) => each.path === (name || "apps"));
  document.title = [app || section?.title, "hostel"].filter(Boolean).join(" · ");
  fill(
    part("sections"),
    SECTIONS.map((each) => tabLink(`#/${each.path}`, each.title, each === section)),
  );
  if (!live.host) await poll();
  if (!section)
    fill(visit.into, empty("There is no such view", h("a", { href: "#/" }, "See the apps")));
  else
    await section.show({ ...visit, app, rest: rest.join("/"), query: new URLSearchParams(query) });
}

/** @param {Event} [event] */
async function navigate(event) {
  takeTokenFromLink();
  leaving.abort();
  leaving = new AbortController();
  const visit = {
    into: h("div", "stack"),
    app: "",
    rest: "",
    query: new URLSearchParams(),
    signal: leaving.signal,
  };
  fill(part("view"), visit.into);
  if (event) part("view").focus({ preventScroll: true });
  if (hasToken()) {
    await showSection(visit).catch((error) =>
      fill(visit.into, failure("This view cannot be shown", error.message)),
    );
  } else {
    fill(part("sections"));
    showSignIn(visit.into, event?.type === "tokenrefused", navigate);
  }
}

function drawFrame() {
  const host = hasToken() ? live.host : null;
  part("offline").hidden = !live.offline;
  const text =
    host &&
    `${host.version} · JDK ${host.jdk} · heap ${bytes(host.heap_used)} of ${bytes(host.heap_max)}`;
  refill(part("host"), text, () => text);
}

addEventListener("hashchange", navigate);
addEventListener("tokenrefused", navigate);
follow(drawFrame);
navigate();
pollForever();
