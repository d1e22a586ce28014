// Draws the loader tree: a card for each loader, and lines to its parent and along its wires.

import { fill, h, svg } from "../dom.js";
import { count, plural } from "../format.js";
import { appHref } from "../links.js";
import { chip, disclosure, paged } from "../widgets.js";

/** @import { Loader, Source, Step, Usage } from "../types.js" */

const FEW_JARS = 6;
const FEW_ALIKE = 3;
const FEW_LOADERS = 40;
const JARS_AT_ONCE = 100;
const BEND = 14; // half of the gap between rows, in tree.css

/** @type {Record<string, string>} */
const ROLES = {
  bootstrap: "The core of the JDK",
  platform: "The rest of the JDK",
  system: "The Servlet API",
};

/** @type {Record<string, string>} */
export const OUTCOME_TONES = { won: "good", shadowed: "warn", hidden: "warn", miss: "" };

/**
 * Cards are narrow, so a bundle goes by the last part of its name, and its version.
 * @param {import("../types.js").LoaderName} loader
 */
function shortName({ name, kind }) {
  return kind === "bundle" ? name?.replace(/^(\w+\.)+(?=\S* )/, "") : name;
}

/** @param {Source & Usage} source */
function isUnused(source) {
  return source.classes_loaded === 0 && Boolean(source.classes_available);
}

/**
 * @param {Source & Usage} source
 * @param {Step[]} steps
 */
function sourceItem(source, steps) {
  const outcome = steps.find((step) => step.source?.path === source.path)?.outcome;
  return h(
    "li",
    { class: outcome ?? (isUnused(source) ? "unused" : null), title: source.path },
    h(
      "span",
      "jar",
      source.library ?? source.name,
      " ",
      source.version && h("b", "", source.version),
    ),
    h(
      "span",
      "quiet",
      isUnused(source)
        ? "never used"
        : `${count(source.classes_loaded)} / ${count(source.classes_available ?? 0)}`,
    ),
  );
}

/**
 * The jars that a look-up met come first, so that they show without scrolling.
 * @param {Loader} loader
 * @param {Step[]} steps
 * @param {boolean} crowded
 */
function sourceList(loader, steps, crowded) {
  const met = (/** @type {Source} */ source) =>
    steps.some((step) => step.source?.path === source.path);
  const sources = loader.sources.filter(
    (source) => source.library || source.classes_available || met(source),
  );
  const [first, others] = [sources.filter(met), sources.filter((source) => !met(source))];
  const unused = others.filter(isUnused).length;
  const summary = [
    plural(others.length, first.length ? "other source" : "source"),
    unused && h("span", "unused", `, ${count(unused)} never used`),
  ];
  const list = () => {
    const items = h("ul", "sources");
    return [items, paged(items, others, (source) => sourceItem(source, steps), JARS_AT_ONCE)];
  };
  return [
    first.length > 0 &&
      h(
        "ul",
        "sources",
        first.map((source) => sourceItem(source, steps)),
      ),
    ...(others.length === 0
      ? []
      : sources.length <= FEW_JARS && !crowded
        ? list()
        : [disclosure(summary, list)]),
  ];
}

/** @param {import("../types.js").Wire} wire */
function wireItem({ provider, imports }) {
  const list = () =>
    h(
      "ul",
      "sources",
      imports.map((item) =>
        h("li", "", h("span", "jar", item.name), h("span", "quiet", item.version)),
      ),
    );
  return h(
    "div",
    "wire",
    disclosure(`${plural(imports.length, "import")} from ${shortName(provider)}`, list),
  );
}

/** @param {Loader} loader */
function usage({ classes_loaded: defined, classes_available: available, sources }) {
  if (!available) return [h("p", "quiet", `${plural(defined, "class", "classes")} loaded`)];
  const loaded = sources.reduce((sum, source) => sum + source.classes_loaded, 0);
  const title = `It has also defined ${count(Math.max(0, defined - loaded))} generated classes`;
  return [
    h(
      "p",
      { class: "quiet", title },
      `${count(loaded)} of ${plural(available, "class", "classes")} loaded`,
    ),
    h("progress", { value: loaded, max: available, "aria-label": "Classes loaded" }),
  ];
}

/**
 * An app may make a loader for each page or script, so those of one type share a card.
 * @param {Loader[]} loaders
 * @returns {Loader[]}
 */
function merged(loaders) {
  const kind = (/** @type {Loader} */ loader) =>
    loader.kind === "custom" && loader.children.length === 0 ? loader.type : loader;
  return [...Map.groupBy(loaders, kind).values()].flatMap((alike) =>
    alike.length <= FEW_ALIKE
      ? alike
      : {
          ...alike[0],
          name: `${count(alike.length)} × ${alike[0].type?.split(".").at(-1)}`,
          classes_loaded: alike.reduce((sum, loader) => sum + loader.classes_loaded, 0),
        },
  );
}

/**
 * @param {Loader} loader
 * @param {Step[]} allSteps
 * @param {boolean} crowded
 */
function card(loader, allSteps, crowded) {
  const steps = allSteps.filter((step) => step.loader.id === loader.id);
  const name = shortName(loader) ?? loader.type?.split(".").at(-1);
  const href = loader.stopped
    ? "#/leaks"
    : loader.kind === "webapp" && loader.app && appHref(loader.app, "loaders");
  const marks = steps.map((step) =>
    chip(String(allSteps.indexOf(step) + 1), `step ${OUTCOME_TONES[step.outcome]}`),
  );
  const classes = [
    "node card",
    loader.kind,
    loader.stopped && "stopped",
    steps.some((step) => step.outcome === "won") && "winner",
  ];
  const role = ROLES[loader.kind];
  return h(
    "div",
    classes.filter(Boolean).join(" "),
    h("div", "marks", marks),
    h(
      "div",
      "bar",
      h(
        "h3",
        { title: loader.kind === "bundle" ? loader.name : loader.type },
        href ? h("a", { href }, name) : name,
      ),
      loader.stopped
        ? chip("awaits collection", "warn")
        : !role && chip(loader.policy ?? "made by the app"),
    ),
    role ? h("p", "quiet", `${role} · ${count(loader.classes_loaded)} loaded`) : usage(loader),
    sourceList(loader, steps, crowded),
    loader.wires.map(wireItem),
  );
}

/**
 * A line to a later row goes round the left of the rows above it.
 * @param {DOMRect} parent
 * @param {DOMRect} child
 * @param {number} gutter
 */
function parentLine(parent, child, gutter) {
  const from = `M${parent.x + parent.width / 2} ${parent.bottom}v${BEND}`;
  const round = child.top > parent.bottom + 3 * BEND ? `H${gutter}V${child.top - BEND}` : "";
  return `${from}${round}H${child.x + child.width / 2}V${child.top}`;
}

/**
 * @param {DOMRect} importer
 * @param {DOMRect} provider
 */
function wireLine(importer, provider) {
  const [x1, x2] = [importer.x + importer.width * 0.3, provider.x + provider.width * 0.7];
  const [y1, y2] = [importer.bottom, provider.bottom + 5];
  return `M${x1} ${y1}C${x1} ${y1 + 40} ${x2} ${y2 + 40} ${x2} ${y2}`;
}

/**
 * @param {Loader} root
 * @param {Step[]} steps of a look-up, to mark on the tree
 * @param {AbortSignal} signal
 */
export function drawTree(root, steps, signal) {
  /** @type {Map<string, {loader: Loader, node: HTMLElement, below: HTMLElement}>} */
  const drawn = new Map();
  /** @type {(loader: Loader) => number} */
  const size = (loader) => loader.children.reduce((sum, child) => sum + size(child), 1);
  const crowded = size(root) > FEW_LOADERS;

  /**
   * @param {Loader} loader
   * @returns {HTMLElement}
   */
  function branch(loader) {
    loader.children = merged(loader.children);
    const [node, below] = [
      card(loader, steps, crowded),
      h("ul", "children", loader.children.map(branch)),
    ];
    drawn.set(loader.id, { loader, node, below });
    return h("li", "branch", node, loader.children.length > 0 && below);
  }

  const lines = svg("svg", { class: "lines", "aria-hidden": true });
  const tree = h("div", "tree", lines, h("ul", { "aria-label": "Class loaders" }, branch(root)));

  function connect() {
    const origin = tree.getBoundingClientRect();
    const box = (/** @type {Element | undefined} */ element) => {
      const { x, y, width, height } = element?.getBoundingClientRect() ?? origin;
      return new DOMRect(x - origin.x, y - origin.y, width, height);
    };
    const boxOf = (/** @type {{id: string}} */ { id }) => box(drawn.get(id)?.node);
    const all = [...drawn.values()];
    const parents = all.flatMap(({ loader, below }) =>
      loader.children.map((child) => parentLine(boxOf(loader), boxOf(child), box(below).x + 1)),
    );
    const wires = all.flatMap(({ loader }) =>
      loader.wires
        .filter((wire) => wire.provider.kind === "bundle")
        .map((wire) => wireLine(boxOf(loader), boxOf(wire.provider))),
    );
    fill(
      lines,
      svg(
        "marker",
        {
          id: "arrow",
          viewBox: "0 0 6 6",
          refX: 3,
          refY: 3,
          markerWidth: 5,
          markerHeight: 5,
          orient: "auto",
        },
        svg("path", { d: "M0 0L6 3L0 6z" }),
      ),
      svg("path", { class: "parent", d: parents.join("") }),
      wires.map((d) => svg("path", { class: "import", d, "marker-end": "url(#arrow)" })),
    );
  }

  const observer = new ResizeObserver(connect);
  for (const element of [tree, ...[...drawn.values()].map(({ node }) => node)])
    observer.observe(element);
  signal.addEventListener("abort", () => observer.disconnect());
  return tree;
}
