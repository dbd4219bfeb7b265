// The way through a sale's guard, to the buyer's own claim URL.

import { Captcha } from "./captcha.js";
import { Problem, api, backoffMs, persist, refused, sleep } from "./lib/api.js";

/**
 * Returns the URL to claim at. While the gate is full it waits for a place, for a few minutes at most.
 * @param {import("./claim.js").Attempt} attempt
 * @param {import("./claim.js").Progress} progress
 * @returns {Promise<string>}
 */
export async function claimURL({ offer, guard }, progress) {
  if (guard === "none") return `/api/v1/offers/${offer}/claims`;
  const maxWaits = 16;
  const onWait = () => (captcha?.shown ? captcha.delayed() : progress("retrying"));
  /** @type {(path: string, body?: object) => Promise<any>} */
  const ask = (path, body) => persist(() => api("POST", `/offers/${offer}/${path}`, body), onWait);
  /** @type {Captcha | undefined} */
  const captcha = guard === "captcha" ? new Captcha((query) => ask(`captchas${query}`)) : undefined;
  try {
    for (let waits = 0; ; ) {
      try {
        return (await ask("tickets", { captcha: await captcha?.solution() })).claim_url;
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
