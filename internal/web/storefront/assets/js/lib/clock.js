// The server's clock. The device's own is never read: it may be minutes off.

import { api, watch } from "./api.js";
import { fill, make } from "./dom.js";
import { t } from "./text.js";

const resyncMs = 60_000;
const tickMs = 100;

/** The server's time minus performance.now(). */
let offsetMs = NaN;

/** The server's time in milliseconds, or NaN until it is known. */
export const now = () => performance.now() + offsetMs;

/** Asks the time. A slow answer is a vague one, so it asks up to three times and keeps the quickest. */
export async function syncClock() {
  const quickMs = 250;
  for (let tries = 0, quickestMs = Infinity; tries < 3 && quickestMs > quickMs; tries++) {
    const sent = performance.now();
    const { server_time: time } = await api("GET", "/time");
    const tookMs = performance.now() - sent;
    if (tookMs < quickestMs) {
      quickestMs = tookMs;
      offsetMs = Date.parse(time) - (sent + tookMs / 2);
    }
  }
}

/**
 * Starts the clock, and calls draw several times a second once it is known.
 * @param {() => void} draw
 */
export function everyTick(draw) {
  watch(resyncMs, syncClock);
  // performance.now() stands still while a phone sleeps. Should this fail, the watch makes up for it.
  document.addEventListener("visibilitychange", () => document.hidden || syncClock().catch(() => {}));
  setInterval(() => Number.isNaN(offsetMs) || draw(), tickMs);
}

/**
 * Shows the time that is left until a moment.
 * @param {HTMLElement} element
 * @param {number} until
 */
export function drawCountdown(element, until) {
  const seconds = Math.max(0, Math.ceil((until - now()) / 1000));
  if (element.dataset.seconds === String(seconds)) return;
  element.dataset.seconds = String(seconds);
  const digits = (/** @type {number} */ count) => make("b", {}, String(Math.floor(count)).padStart(2, "0"));
  const days = Math.floor(seconds / 86400);
  fill(element, days > 0 && t("clock.days", { Count: days }), digits((seconds / 3600) % 24), ":", digits((seconds / 60) % 60), ":", digits(seconds % 60));
}
