// Where the buyer stands in an offer's waitlist or draw.

import { Problem, api, persist, watch } from "./lib/api.js";
import { find, part, say } from "./lib/dom.js";
import { link, t } from "./lib/text.js";
import { postGuarded } from "./ticket.js";

/**
 * @typedef {object} Place
 * @property {"entered" | "waiting" | "served" | "left" | "closed"} status
 * @property {number} [position]
 * @property {string} [order_id]
 * @property {string} [order_status]
 * @property {string} [entry]
 * @property {number} [rank]
 * @property {boolean} [winner]
 */

const tickMs = 2000;

export class Standing {
  /** @type {Place | undefined} */
  place;
  #offer;
  #guard;
  #isDraw;
  /** The ticks until the place is read again. */
  #dueIn = Infinity;
  /** Rises with each of the buyer's own changes, which outdate a read that is under way. */
  #changes = 0;

  /** @param {{offer: string, guard: string, isDraw: boolean}} of */
  constructor({ offer, guard, isDraw }) {
    this.#offer = offer;
    this.#guard = guard;
    this.#isDraw = isDraw;
    watch(tickMs, async () => {
      if (--this.#dueIn <= 0) await this.#read();
    });
  }

  /** Reads the place now or, should that fail, soon. */
  refresh() {
    this.#dueIn = 1;
    this.#read().catch(() => {});
  }

  async #read() {
    const changes = this.#changes;
    const place = await api("GET", `/offers/${this.#offer}/${this.#isDraw ? "entry" : "waitlist"}`).catch((error) => {
      if (!(error instanceof Problem) || error.passing) throw error;
    });
    if (changes === this.#changes) this.#take(place);
  }

  /** @param {Place | undefined} place */
  #take(place) {
    this.place = place;
    // The further back, the less often: a long line must not become a crowd that polls.
    this.#dueIn = place?.status === "waiting" ? Math.min(60, Math.ceil(Math.sqrt((place.position ?? 1) / 4))) : Infinity;
  }

  /**
   * Joins the line, or enters the draw.
   * @param {number} quantity
   */
  async join(quantity) {
    const [path, body] = this.#isDraw ? ["entries", {}] : ["waitlist", { quantity }];
    const reply = await postGuarded({ offer: this.#offer, guard: this.#guard }, path, body, () => {});
    this.#changes++;
    this.#take({ status: "entered", ...reply });
  }

  async leave() {
    await persist(() => api("DELETE", `/offers/${this.#offer}/waitlist`));
    this.#changes++;
    this.#take(this.place?.entry ? { ...this.place, status: "left" } : undefined);
    // Their turn may have come first.
    this.refresh();
  }

  /** @param {import("./offers.js").State} state */
  draw(state) {
    const { place } = this;
    const status = place?.order_status === "cancelled" ? "lapsed" : place?.status ?? (state === "held" || state === "sold_out" ? state : undefined);
    const panel = part("#standing");
    panel.hidden = !status;
    if (!status) return;
    panel.dataset.status = status;
    say(part("h2", panel), t(status === "served" && place?.winner ? "line.won" : `line.${status}`, { Position: place?.position ?? 0 }));
    const detail = t(status === "served" && place?.order_status !== "unpaid" ? "line.paid_detail" : `line.${status}_detail`);
    say(part("p", panel), [place?.rank && t("line.rank", { Rank: place.rank }), detail].filter(Boolean).join(" "));
    part("#leave").hidden = status !== "waiting";
    const order = find("#standing-order", HTMLAnchorElement);
    order.hidden = !place?.order_id;
    if (place?.order_id) order.href = link(`/orders/${place.order_id}`);
  }
}
