// Calls to the admin API. The token stays in this tab's storage and never goes into a cookie:
// browsers share cookies between ports, so the apps would receive it.

const TOKEN_KEY = "hostel-token";

export function hasToken() {
  return sessionStorage.getItem(TOKEN_KEY) !== null;
}

/** @param {string} token */
export function keepToken(token) {
  sessionStorage.setItem(TOKEN_KEY, token);
}

/** Header values are Latin-1, so this spells a token's UTF-8 bytes in it. */
function authorization() {
  const bytes = new TextEncoder().encode(sessionStorage.getItem(TOKEN_KEY) ?? "");
  return `Bearer ${String.fromCharCode(...bytes)}`;
}

/**
 * Tags a template whose values are names, each of which becomes one segment or parameter.
 * @param {TemplateStringsArray} parts
 * @param {(string | number)[]} values
 */
export function url(parts, ...values) {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

/**
 * @param {number} status
 * @param {any} body
 */
function outcome(status, body) {
  if (status === 401) {
    sessionStorage.removeItem(TOKEN_KEY);
    dispatchEvent(new Event("tokenrefused"));
  }
  if (status >= 400) throw new Error(body?.error ?? `the host answered ${status}`);
  return body;
}

/**
 * @param {string} path below api/
 * @param {RequestInit} [options]
 * @returns {Promise<any>}
 */
export async function call(path, options) {
  const response = await fetch(`api/${path}`, {
    headers: { Authorization: authorization() },
    ...options,
  });
  return outcome(response.status, await response.json().catch(() => null));
}

/** @param {string} path */
export function post(path) {
  return call(path, { method: "POST" });
}

/**
 * A PUT that reports its progress, which fetch cannot.
 * @param {string} path
 * @param {File} file
 * @param {(fraction: number) => void} progressed
 * @returns {Promise<any>}
 */
export async function upload(path, file, progressed) {
  const request = new XMLHttpRequest();
  request.open("PUT", `api/${path}`);
  request.setRequestHeader("Authorization", authorization());
  request.responseType = "json";
  request.upload.onprogress = (event) => progressed(event.loaded / event.total);
  await new Promise((resolve, reject) => {
    request.onload = resolve;
    request.onerror = () => reject(new Error("the connection to the host broke off"));
    request.send(file);
  });
  return outcome(request.status, request.response);
}
