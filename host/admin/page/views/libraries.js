// The library matrix: which version of each library each app really gets.

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { plural } from "../format.js";
import { appHref, lookUpHref, remember } from "../links.js";
import { chip, empty, filterBox, paged, table } from "../widgets.js";

/** @import { Cell, Jar, Matrix, Visit } from "../types.js" */
/** @typedef {{name: string, cells: Map<string, Cell>, versions: string[], shadows: boolean}} Row */

const CELLS_AT_ONCE = 4000;
const COLOURS = 5;

/** @param {Jar} jar */
const versionOf = (jar) => jar.version ?? "?";

/** @param {Matrix} matrix those that apps disagree on come first */
function rowsOf(matrix) {
  const rows = Object.entries(matrix.libraries).map(([name, byApp]) => {
    const cells = Object.values(byApp);
    const versions = [...new Set(cells.map((cell) => versionOf(cell.gets)))].sort(
      new Intl.Collator("en", { numeric: true }).compare,
    );
    return {
      name,
      cells: new Map(Object.entries(byApp)),
      versions,
      shadows: cells.some((cell) => cell.shadowed.length > 0),
    };
  });
  const weight = (/** @type {Row} */ row) => Number(row.versions.length > 1 || row.shadows);
  return rows.sort((a, b) => weight(b) - weight(a) || a.name.localeCompare(b.name));
}

/**
 * @param {Row} row
 * @param {string} app
 */
function cellOf(row, app) {
  const cell = row.cells.get(app);
  if (!cell) return h("td");
  const { gets, shadowed } = cell;
  const colour =
    row.versions.length > 1 ? `hue-${row.versions.indexOf(versionOf(gets)) % COLOURS}` : "";
  return h(
    "td",
    "",
    h(
      "a",
      {
        href: cell.class ? lookUpHref(app, cell.class) : appHref(app, "loaders"),
        title: gets.path,
      },
      chip(versionOf(gets), colour),
    ),
    gets.library !== row.name
      ? h("span", "quiet path", `from ${gets.name}`)
      : gets.loader.kind !== "webapp" && h("span", "quiet path", gets.loader.kind),
    shadowed.length > 0 && h("span", "quiet path", `shadows ${shadowed.map(versionOf).join(", ")}`),
  );
}

/** @param {Visit} visit */
export async function showLibraries({ into, query }) {
  /** @type {Matrix} */
  const matrix = await call("libraries");
  const all = rowsOf(matrix);
  const results = h("div", "stack");
  function draw() {
    const rows = all.filter((row) => row.name.toLowerCase().includes(query.get("filter") ?? ""));
    if (rows.length === 0) {
      fill(
        results,
        empty(
          all.length ? "No library matches" : "No libraries yet",
          "This lists the jars of running apps, and those that they get from lib/ and bundles/.",
        ),
      );
      return;
    }
    const apps = matrix.apps.filter((app) => rows.some((row) => row.cells.has(app)));
    const body = h("tbody");
    const line = (/** @type {Row} */ row) =>
      h(
        "tr",
        "",
        h(
          "th",
          { scope: "row" },
          row.name,
          row.versions.length > 1 &&
            h("span", "quiet path", plural(row.versions.length, "version")),
        ),
        apps.map((app) => cellOf(row, app)),
      );
    fill(
      results,
      table(
        ["Library", ...apps.map((app) => h("a", { href: appHref(app, "loaders") }, app))],
        body,
        "matrix",
      ),
      paged(body, rows, line, Math.ceil(CELLS_AT_ONCE / Math.max(apps.length, 20))),
    );
  }
  const filter = filterBox("Filter libraries", query.get("filter") ?? "", (text) => {
    remember(query, "filter", text);
    draw();
  });
  fill(
    into,
    h("div", "bar", h("h1", "", "Libraries"), filter),
    h(
      "p",
      "quiet",
      "The version that each app really gets. Those that differ between apps, or shadow another copy, come first.",
    ),
    results,
  );
  draw();
}
