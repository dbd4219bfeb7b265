// A draw's public record, and what this browser remembers of it.

import { api, watch } from "./lib/api.js";
import { fill, make, part, say } from "./lib/dom.js";
import { t } from "./lib/text.js";

/**
 * @typedef {object} DrawRecord
 * @property {"open" | "drawing" | "awaiting_value" | "drawn"} status
 * @property {string} commitment
 * @property {string} [public_value_source]
 * @property {string} [public_value]
 * @property {number} [entry_count]
 * @property {string} [entries_sha256]
 * @property {string} [seed]
 * @property {number} [units]
 */

const refreshMs = 3000;

export class Draw {
  #offer;
  /** @type {DrawRecord | undefined} */
  #record;
  #shown = "";

  /**
   * @param {string} offer
   * @param {() => boolean} ended Until it is true, the record cannot change.
   * @param {() => void} onDrawn
   */
  constructor(offer, ended, onDrawn) {
    this.#offer = offer;
    watch(refreshMs, async () => {
      if (this.#record && !ended()) return true;
      this.#record = await api("GET", `/offers/${offer}/draw?lists=false`);
      if (this.#record?.status !== "drawn") return true;
      onDrawn();
      return false;
    });
  }

  /**
   * Returns the first value that this browser saw under a name. It is what makes a promise checkable later.
   * @param {string} name
   * @param {string | undefined} value
   */
  #first(name, value) {
    const key = `draw ${this.#offer} ${name}`;
    if (value && !localStorage.getItem(key)) localStorage.setItem(key, value);
    return localStorage.getItem(key) ?? undefined;
  }

  /** @param {string | undefined} entry The buyer's own. */
  draw(entry) {
    const record = this.#record;
    const showing = JSON.stringify([record, entry]);
    if (!record || showing === this.#shown) return;
    this.#shown = showing;

    const commitment = this.#first("commitment", record.commitment);
    const digest = this.#first("entries", record.entries_sha256);
    const earlier = (commitment !== record.commitment && commitment) || (record.entries_sha256 && digest !== record.entries_sha256 && digest);
    say(part("#draw-changed"), earlier ? t("draw.changed", { Earlier: earlier }) : "");
    const status = part("#draw-status");
    status.hidden = false;
    say(status, t(`draw.${record.status}`));

    const command = `flashmall verify-draw ${location.origin}/api/v1/offers/${this.#offer}/draw --commitment ${commitment} --entries-sha256 ${digest}`;
    /** @type {(name: string, value: string | number | undefined, tag?: "span" | "code") => false | HTMLElement} */
    const fact = (name, value, tag = "span") => value !== undefined && make("div", {}, make("dt", {}, t(`draw.${name}`)), make("dd", { id: `draw-${name}` }, make(tag, {}, String(value))));
    fill(part("#draw dl"),
      fact("entry", entry, "code"),
      fact("commitment", record.commitment, "code"),
      fact("source", record.public_value_source),
      fact("count", record.entry_count),
      fact("winners", record.units === undefined ? undefined : Math.min(record.units, record.entry_count ?? 0)),
      fact("digest", record.entries_sha256, "code"),
      fact("public_value", record.public_value),
      fact("seed", record.seed, "code"),
      fact("command", record.seed && command + (entry ? ` --entry ${entry}` : ""), "code"));
  }
}
