// What the pages do as a buyer comes and goes.

import { forgetCartCount } from "./cart.js";
import { Problem, api } from "./lib/api.js";
import { link } from "./lib/text.js";

/** Where to go afterwards. Anyone can write the query, so it counts only when it stays on this site. */
export function returnURL() {
  try {
    const url = new URL(new URLSearchParams(location.search).get("next") ?? link("/"), location.origin);
    if (url.origin === location.origin && url.protocol === location.protocol) return url.href;
  } catch {
    // Not a URL at all.
  }
  return link("/");
}

/**
 * Leaves a page on which somebody has logged in or out.
 * @param {string} url
 */
export function moveOn(url) {
  // What an earlier buyer left unfinished in this tab is not this one's.
  sessionStorage.clear();
  forgetCartCount();
  location.replace(url);
}

/**
 * Goes to a provider, from which the browser comes back to this page.
 * @param {string} route
 */
export async function visitProvider(route) {
  const { url } = await api("POST", route, { return_to: location.pathname + location.search.replaceAll("\\", "%5C") });
  location.assign(url);
}

/** Returns what follows the # in the address, and takes it out of the history. */
export function takeFragment() {
  const fragment = location.hash.slice(1);
  history.replaceState(null, "", location.pathname + location.search);
  return fragment;
}

/** How the visit to a provider ended, if the browser has just come back from one. */
export function tripOutcome() {
  const code = new URLSearchParams(takeFragment()).get("outcome");
  if (code === null) return undefined;
  return code === "ok" ? code : new Problem(403, { code });
}
