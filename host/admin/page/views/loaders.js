// The loader tree of the host or of one app, and the look-up of a name on it.

import { call, url } from "../api.js";
import { fill, h } from "../dom.js";
import { classHref } from "../links.js";
import { chip, failure } from "../widgets.js";
import { nameSearch } from "./search.js";
import { drawTree, OUTCOME_TONES } from "./tree.js";

/** @import { LookUp, Step, Tree, Visit } from "../types.js" */

/** @type {Record<string, string>} */
const OUTCOMES = {
  won: "wins",
  miss: "not there",
  shadowed: "shadowed",
  hidden: "hidden from apps",
};

/** @param {Tree} tree */
function bundleProblems(tree) {
  return [
    tree.bundles_refused &&
      failure("The last change to bundles/ was refused", tree.bundles_refused),
    ...tree.bundles.map(
      ({ file, error }) => error && failure(`The bundle ${file} is not in use`, error),
    ),
  ];
}

/** @param {Visit} visit */
export async function showHostLoaders({ into, signal }) {
  /** @type {Tree} */
  const tree = await call("loaders");
  fill(
    into,
    h("h1", "", "Loaders"),
    h("p", "quiet", "Open an app's loader to see which copy of a class it gets, and why."),
    bundleProblems(tree),
    drawTree(tree.root, [], signal),
  );
}

/**
 * A name with a slash is a resource, and one without is a class unless only a resource has it.
 * @param {string} app
 * @param {string} name
 * @returns {Promise<LookUp>}
 */
async function lookUp(app, name) {
  const path = name.replace(/^\/+/, "").split("/").map(encodeURIComponent).join("/");
  const asResource = () => call(url`apps/${app}/resources/` + path);
  if (name.includes("/") && !name.endsWith(".class")) return asResource();
  const asClass = await call(
    url`apps/${app}/classes/${name.replace(/\.class$/, "").replaceAll("/", ".")}`,
  );
  const resource = asClass.winner ? null : await asResource();
  return resource?.winner ? resource : asClass;
}

/** @param {Step} step */
function stepItem({ loader, source, why, outcome }) {
  return h(
    "li",
    outcome,
    h("div", "bar", h("strong", "", loader.name), chip(OUTCOMES[outcome], OUTCOME_TONES[outcome])),
    source && h("code", { title: source.path }, source.name),
    h("p", "quiet", why),
  );
}

/**
 * @param {string} app
 * @param {LookUp} answer
 */
function explanation(app, { name, winner, shadowed, steps, phase }) {
  const verdict = winner
    ? [
        "Comes from ",
        h("strong", "", winner.source?.name),
        " in ",
        h("strong", "", winner.loader.name),
        ".",
        shadowed.length > 0 &&
          ` It shadows ${shadowed.length === 1 ? "another copy" : `${shadowed.length} other copies`}.`,
      ]
    : "This app cannot get it: no loader that it asks offers that name.";
  return h(
    "section",
    { class: "look-up card padded stack", "aria-label": "Look-up" },
    h("h2", "", h("code", "", name)),
    h("p", "", verdict),
    phase &&
      h(
        "div",
        "bar",
        chip(phase, "info"),
        h("a", { href: classHref(app, name) }, "Members and code"),
      ),
    h("ol", "steps", steps.map(stepItem)),
  );
}

/** @param {Visit} visit */
export async function showAppLoaders({ into, app, query, signal }) {
  const name = query.get("name") ?? "";
  const result = h("div", "beside");
  fill(into, nameSearch(app, name), result);
  /** @type {[Tree, ?LookUp]} */
  const [tree, answer] = await Promise.all([
    call(url`apps/${app}/loaders`),
    name ? lookUp(app, name) : null,
  ]);
  fill(
    result,
    answer && explanation(app, answer),
    drawTree(tree.root, answer?.steps ?? [], signal),
  );
}
