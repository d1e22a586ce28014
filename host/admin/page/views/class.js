// One class: its phase in the JVM, its members, and the code of a method with its frames.

import { call, url } from "../api.js";
import { fill, h } from "../dom.js";
import { classHref, lookUpHref, remember } from "../links.js";
import { disclosure, failure, paged, table } from "../widgets.js";

/** @import { Code, Instruction, Listing, LookUp, Visit } from "../types.js" */

const PHASES = ["not loaded", "loaded", "linked", "initialised"];
const INSTRUCTIONS_AT_ONCE = 500;

/** @param {string} phase */
function phases(phase) {
  const all = phase === "failed" ? [...PHASES.slice(0, -1), phase] : PHASES;
  const names = all.slice(phase === PHASES[0] ? 0 : 1);
  const items = names.map((name, i) =>
    h(
      "li",
      {
        class:
          name === phase
            ? phase === "failed"
              ? "now failed"
              : "now"
            : i < names.indexOf(phase) && "done",
        "aria-current": name === phase && "step",
      },
      name,
    ),
  );
  return h("ol", { class: "stages", "aria-label": "Phase in the JVM" }, items);
}

/** @param {?string[]} types shown without their packages, which a tooltip has */
function frameCell(types) {
  return h(
    "td",
    { class: "quiet", title: types?.join(", ") },
    types?.map((type) => type.replace(/(?:[\w$]+\.)+/g, "")).join(", "),
  );
}

/** @param {Instruction} instruction */
function instructionRow({ offset, line, mnemonic, operands, locals, stack }) {
  return h(
    "tr",
    "",
    h("td", "quiet", String(offset)),
    h("td", "quiet", line && String(line)),
    h("td", "", h("b", "", mnemonic), " ", operands),
    frameCell(stack),
    frameCell(locals),
  );
}

/** @param {Code} code */
function codeTable({ instructions, handlers }) {
  const body = h("tbody");
  return [
    table(["At", "Line", "Instruction", "Stack before", "Locals"], body, "code"),
    paged(body, instructions, instructionRow, INSTRUCTIONS_AT_ONCE),
    ...handlers.map(({ start, end, handler, catches }) =>
      h("p", "quiet", `From ${start} up to ${end}, ${catches} is caught at ${handler}.`),
    ),
  ];
}

/**
 * @param {Visit} visit
 * @param {Listing} listing
 */
function methods({ app, rest: name, query }, listing) {
  return listing.methods.map((method, index) => {
    const title = h("code", "", h("span", "quiet", method.modifiers), " ", method.signature);
    if (method.instruction_count === 0) return h("li", "no-code", title);
    const content = () => {
      const into = h("div", "stack");
      remember(query, "method", String(index));
      call(url`apps/${app}/listings/${name}?method=${index}`).then(
        (reply) =>
          fill(
            into,
            method.fault && failure("It does not verify", method.fault),
            codeTable(reply.methods[index].code),
          ),
        (error) => fill(into, failure("Its code cannot be shown", error.message)),
      );
      return into;
    };
    return h("li", "", disclosure(title, content, query.get("method") === String(index)));
  });
}

/** @param {Visit} visit */
export async function showClass(visit) {
  const { into, app, rest: name } = visit;
  /** @type {[LookUp, Listing]} */
  const [answer, listing] = await Promise.all([
    call(url`apps/${app}/classes/${name}`),
    call(url`apps/${app}/listings/${name}`),
  ]);
  const related = (/** @type {string} */ word, /** @type {string[]} */ names) =>
    names.flatMap((each, i) => [
      i ? ", " : ` ${word} `,
      h("a", { href: classHref(app, each) }, each),
    ]);
  const fields = listing.fields.map((field) =>
    h(
      "tr",
      "",
      h("td", "quiet", field.modifiers),
      h("td", "", field.type),
      h("td", "", h("b", "", field.name)),
      h("td", { title: field.prepared }, field.prepared),
    ),
  );
  fill(
    into,
    h(
      "section",
      "card padded stack",
      h("h2", "", h("code", "", name)),
      h(
        "p",
        "",
        h(
          "code",
          "",
          listing.modifiers,
          related("extends", listing.super ? [listing.super] : []),
          related("implements", listing.interfaces),
        ),
      ),
      h(
        "p",
        "quiet",
        `From ${answer.winner?.source?.name} in ${answer.winner?.loader.name} (`,
        h("a", { href: lookUpHref(app, name) }, "why?"),
        `), class-file version ${listing.class_file_version}.`,
      ),
      phases(answer.phase ?? PHASES[0]),
    ),
    listing.fault && failure("This class cannot be loaded", listing.fault),
    fields.length > 0 && [
      h("h2", "", "Fields"),
      table(["Modifiers", "Type", "Name", "Prepared as"], fields, "code fields"),
    ],
    listing.methods.length > 0 && [
      h("h2", "", "Methods"),
      h("ul", "methods card", methods(visit, listing)),
    ],
  );
}
