// The way through a sale's guard, to the buyer's own claim URL.

import { Captcha } from "./captcha.js";
import { Problem, api, backoffMs, persist, refused, sleep } from "./lib/api.js";

/**
 * Returns the URL to claim at.
 * @param {import("./claim.js").Attempt} attempt
 * @param {import("./claim.js").Progress} progress
 * @returns {Promise<string>}
 */
export async function claimURL({ offer, guard }, progress) {
  if (guard === "none") return `/api/v1/offers/${offer}/claims`;
  return (await postGuarded({ offer, guard }, "tickets", {}, progress)).claim_url;
}

/**
 * Posts to one of an offer's routes that are behind its captcha, if it has one.
 * While the gate is full it waits for a place, for a few minutes at most.
 * @param {{offer: string, guard: string}} to
 * @param {string} route
 * @param {object} fields
 * @param {import("./claim.js").Progress} progress
 * @returns {Promise<any>}
 */
export async function postGuarded({ offer, guard }, route, fields, progress) {
  const maxWaits = 16;
  const onWait = () => (captcha?.shown ? captcha.delayed() : progress("retrying"));
  /** @type {(path: string, body?: object) => Promise<any>} */
  const ask = (path, body) => persist(() => api("POST", `/offers/${offer}/${path}`, body), onWait);
  /** @param {string} query */
  const puzzle = (query) => ask(route === "waitlist" ? `captchas${query ? `${query}&` : "?"}for=waitlist` : `captchas${query}`);
  /** @type {Captcha | undefined} */
  const captcha = guard === "captcha" ? new Captcha(puzzle) : undefined;
  try {
    for (let waits = 0; ; ) {
      try {
        return await ask(route, { ...fields, captcha: await captcha?.solution() });
      } catch (error) {
        if (captcha && refused(error, "captcha_required")) {
          captcha.failed();
          continue;
        }
        if (!(error instanceof Problem) || error.code !== "gate_full" || ++waits > maxWaits) throw error;
        captcha?.hide();
        progress("gate");
        await sleep(backoffMs(error, waits));
      }
    }
  } finally {
    captcha?.remove();
  }
}
