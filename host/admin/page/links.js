// The URL of each view.

import { url } from "./api.js";
import { h } from "./dom.js";

/**
 * @param {string} app
 * @param {string} [tab]
 */
export function appHref(app, tab = "") {
  return url`#/apps/${app}` + (tab && `/${tab}`);
}

/**
 * @param {string} app
 * @param {string} name of a class or a resource
 */
export function lookUpHref(app, name) {
  return url`#/apps/${app}/loaders?name=${name}`;
}

/**
 * @param {string} app
 * @param {string} name
 */
export function classHref(app, name) {
  return url`#/apps/${app}/class/${name}`;
}

/**
 * @param {string} href
 * @param {string} text
 * @param {boolean} current
 */
export function tabLink(href, text, current) {
  return h("a", { href, "aria-current": current && "page" }, text);
}

/**
 * Records a view's setting in the URL, without drawing the view again.
 * @param {URLSearchParams} query
 * @param {string} key
 * @param {string} value
 */
export function remember(query, key, value) {
  if (value) query.set(key, value);
  else query.delete(key);
  history.replaceState(null, "", location.hash.split("?")[0] + (query.size ? `?${query}` : ""));
}
