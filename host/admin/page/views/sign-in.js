// Asks for the token, on a visit whose link had none.

import { keepToken } from "../api.js";
import { fill, h } from "../dom.js";

/**
 * @param {HTMLElement} into
 * @param {boolean} refused whether the last token was wrong
 * @param {() => void} proceed
 */
export function showSignIn(into, refused, proceed) {
  const input = h("input", { id: "token", type: "password", required: true, autocomplete: "off" });
  /** @param {Event} event */
  function submit(event) {
    event.preventDefault();
    keepToken(input.value.trim());
    proceed();
  }
  fill(
    into,
    h(
      "form",
      { class: "card padded sign-in stack", onsubmit: submit },
      h("h1", "", h("label", { for: "token" }, "Admin token")),
      h(
        "p",
        "quiet",
        "It is in ",
        h("code", "", "work/admin-token"),
        " in the host's base folder, unless ",
        h("code", "", "HOSTEL_ADMIN_TOKEN"),
        " sets it.",
      ),
      refused && h("p", { class: "notice bad", role: "alert" }, "That token is wrong."),
      input,
      h("button", "primary", "Continue"),
    ),
  );
  input.focus();
}
