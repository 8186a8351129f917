// Calls to the server, with the session's cookie.
import { account, leave } from "./account.js";
import { _ } from "./i18n.js";

/** A refusal or a failure. `message` is fit to show; `status` is 0 when the server was not reached; `body` is the reply. */
export class Problem extends Error {
  constructor(message, status, code, body = {}) {
    super(message);
    this.status = status;
    this.code = code;
    this.body = body;
  }
}

/** Send `body` (JSON, or FormData as it is) and return the Response, or throw a Problem. */
export async function request(method, url, body, { signal, accept = "application/json" } = {}) {
  const headers = { Accept: accept, "Thoughtkeep-Account": account };
  if (body !== undefined && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  let response;
  try {
    response = await fetch(url, { method, headers, body, signal, redirect: "manual" });
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new Problem(_("The server cannot be reached. Check your connection and try again."), 0, "offline");
  }
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  if (problem.code === "other_account") leave();
  // The only redirect that these calls meet is the one to the sign-in page.
  if (response.status === 401 || response.type === "opaqueredirect") {
    throw new Problem(_("You are signed out. Sign in again in another tab, then retry."), 401, "signed_out");
  }
  const fallback = _("The server answered with error %(status)s.", { status: response.status });
  throw new Problem(problem.detail ?? fallback, response.status, problem.code, problem);
}

/** Like `request`, but returns the reply's JSON, or null when it has none. */
export async function api(method, url, body, options) {
  const text = await (await request(method, url, body, options)).text();
  return text ? JSON.parse(text) : null;
}

/** Sentences from a reply of the API, in the reader's language. */
export async function worded(sentences) {
  return sentences.length ? (await api("POST", "/wording", { text: sentences.join(" ") })).text : "";
}

/** Fetch HTML that one of our templates rendered, and so escaped, as nodes to insert. */
export async function fragment(url, { method = "GET", body, signal } = {}) {
  const template = document.createElement("template");
  template.innerHTML = await (await request(method, url, body, { signal })).text();
  return template.content;
}
