// The live charts of an app's requests, latency and CPU.

import { h, svg } from "./dom.js";
import { duration, rough } from "./format.js";
import { POINTS } from "./live.js";

/** @import { Rates } from "./live.js" */
/** @typedef {{key: keyof Rates, title: string, text: (value: number) => string}} Measure */

/** @type {Measure[]} */
export const MEASURES = [
  {
    key: "requests",
    title: "Requests",
    text: (value) => `${rough(Math.round(value * 10) / 10)}/s`,
  },
  { key: "latency", title: "Latency", text: (value) => (value ? duration(value) : "–") },
  { key: "cpu", title: "CPU", text: (value) => `${rough(Math.round(value * 1000) / 10)}%` },
];

/**
 * The latest value, and a line of the last two minutes from zero to their peak.
 * @param {Measure} measure
 * @param {Rates[]} rates
 */
export function chart(measure, rates) {
  const values = rates.map((point) => point[measure.key]);
  const peak = Math.max(0, ...values);
  const start = POINTS - values.length;
  const line = values
    .map((value, i) => `L${start + i + 1} ${(19 - (17 * value) / (peak || 1)).toFixed(1)}`)
    .join("");
  const label = `${measure.title}: at most ${measure.text(peak)} in the last two minutes`;
  return h(
    "span",
    { class: `chart ${measure.key}${peak ? "" : " flat"}`, title: label },
    h("span", "value", measure.text(values.at(-1) ?? 0)),
    svg(
      "svg",
      {
        viewBox: `0 0 ${POINTS} 20`,
        preserveAspectRatio: "none",
        role: "img",
        "aria-label": label,
      },
      svg("path", { class: "area", d: `M0 20V19H${start}${line}V20z` }),
      svg("path", { class: "line", d: `M0 19H${start}${line}` }),
    ),
  );
}
