// An offer's live state, as the portal and the item page show it.

import { now } from "./lib/clock.js";
import { find, part, say } from "./lib/dom.js";
import { t } from "./lib/text.js";

/** @typedef {"upcoming" | "open" | "paused" | "held" | "sold_out" | "ended"} State */
/** @typedef {{id: string, state: State, available: number, quota: number}} Offer */
/** @typedef {{starts: number, ends: number}} Span */

/**
 * Reads the sale's window that the page was rendered with.
 * @param {HTMLElement} element
 * @returns {Span}
 */
export const spanOf = (element) => ({ starts: Number(element.dataset.starts), ends: Number(element.dataset.ends) });

/** @param {Span} span */
export function phaseOf(span) {
  if (now() < span.starts) return "upcoming";
  return now() < span.ends ? "live" : "ended";
}

/**
 * The state at this instant. The last reply may be seconds old, and a sale opens on the dot.
 * @param {Offer | undefined} offer
 * @param {Span} span
 * @returns {State}
 */
export function stateOf(offer, span) {
  const phase = phaseOf(span);
  if (phase === "ended") return phase;
  if (offer && offer.state !== "upcoming") return offer.state;
  return phase === "live" ? "open" : phase;
}

/**
 * @param {HTMLElement} root
 * @param {Offer | undefined} offer
 * @param {State} state
 */
export function drawStock(root, offer, state) {
  root.dataset.state = state;
  if (!offer) return;
  const counted = state === "upcoming" ? offer.quota : offer.available;
  say(part(".stock span", root), t(state === "open" && root.dataset.mode === "draw" ? "draw.units" : `stock.${state}`, { Count: counted }));
  find(".stock progress", HTMLProgressElement, root).value = state === "ended" ? 0 : counted / Math.max(1, offer.quota);
}
