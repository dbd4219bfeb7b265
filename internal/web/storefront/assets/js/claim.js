// One attempt to buy an offer, from the click to the order.

import { Problem, api, persist, send, sleep } from "./lib/api.js";
import { claimURL } from "./ticket.js";

/** @typedef {{id: string, status: "queued" | "won" | "lost", order_id?: string, code?: string}} Claim */
/** @typedef {(stage: "sending" | "gate" | "queued" | "retrying") => void} Progress */

/**
 * @typedef {object} Attempt
 * @property {string} offer
 * @property {string} guard The sale's guard.
 * @property {number} quantity
 */

/** @param {Pick<Attempt, "offer">} attempt */
const slot = ({ offer }) => `claim ${offer}`;

/**
 * The quantity of an attempt whose end this tab has not seen, or 0.
 * @param {Pick<Attempt, "offer">} attempt
 * @returns {number}
 */
export const unfinished = (attempt) => JSON.parse(sessionStorage.getItem(slot(attempt)) ?? "{}").quantity ?? 0;

/**
 * Returns the id of the order that was won, or throws the Problem that says why not.
 * Until the answer is final, every try carries one key to one URL, even after a reload, and so is one claim.
 * @param {Attempt} attempt
 * @param {Progress} progress
 * @returns {Promise<string>}
 */
export async function claim(attempt, progress) {
  const fresh = { key: crypto.getRandomValues(new Uint32Array(4)).join("-"), quantity: attempt.quantity };
  const { key, quantity, url } = JSON.parse(sessionStorage.getItem(slot(attempt)) ?? "null") ?? { ...fresh, url: await claimURL(attempt, progress) };

  sessionStorage.setItem(slot(attempt), JSON.stringify({ key, quantity, url }));
  try {
    progress("sending");
    const order = await follow(await submit(url, key, quantity, progress), progress);
    sessionStorage.removeItem(slot(attempt));
    return order;
  } catch (error) {
    if (!(error instanceof Problem && error.passing)) sessionStorage.removeItem(slot(attempt));
    throw error;
  }
}

/**
 * @param {string} url
 * @param {string} key
 * @param {number} quantity
 * @param {Progress} progress
 * @returns {Promise<Claim>}
 */
async function submit(url, key, quantity, progress) {
  try {
    return await persist(() => send("POST", url, { quantity }, { "Idempotency-Key": key }), () => progress("retrying"));
  } catch (error) {
    // The buyer's limit is taken by a claim that is still in the queue.
    if (error instanceof Problem && error.body.claim_id) return { id: error.body.claim_id, status: "queued" };
    throw error;
  }
}

/**
 * @param {Claim} result
 * @param {Progress} progress
 */
async function follow(result, progress) {
  const path = `/claims/${result.id}?wait=20`;
  while (result.status === "queued") {
    progress("queued");
    const pause = sleep(500 + 500 * Math.random());
    result = await persist(() => api("GET", path), () => progress("retrying"));
    if (result.status === "queued") await pause;
  }
  if (result.status === "won" && result.order_id) return result.order_id;
  throw new Problem(409, { code: result.code ?? "lost", order_id: result.order_id });
}
