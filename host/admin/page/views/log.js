// An app's recent log.

import { h } from "../dom.js";
import { disclosure } from "../widgets.js";

/** @import { LogRecord } from "../types.js" */

/** @param {LogRecord[]} records */
export function lastStackTrace(records) {
  const failed = records.findLastIndex((record) => record.text.startsWith("not deployed"));
  const before = records
    .slice(0, failed)
    .findLastIndex((record) => record.text.startsWith("not deployed"));
  const trace = records
    .slice(before + 1, failed)
    .findLast((record) => record.text.includes("\tat "));
  return trace && disclosure("Stack trace", () => h("pre", "", trace.text));
}

/** @param {LogRecord} record */
export function logLine(record) {
  const [first, ...more] = record.text.split("\n");
  return h(
    "li",
    record.level.toLowerCase(),
    h("time", { datetime: record.time }, new Date(record.time).toLocaleTimeString("en-GB")),
    more.length ? disclosure(first, () => h("pre", "", more.join("\n"))) : h("span", "", first),
  );
}
