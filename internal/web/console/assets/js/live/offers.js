// A sale's offers and their controls. The rows change in place, or a redraw could swallow a click.

import { fill, make, say } from "../lib/dom.js";
import { hasMessage, t } from "../lib/text.js";
import { admin } from "../ui/admin.js";
import { formDialog, toast } from "../ui/dialog.js";
import { numberField } from "../ui/fields.js";
import { count, money } from "../ui/format.js";
import { drawTable } from "../ui/list.js";
import { drawBadge, drawButton, drawPair } from "../ui/parts.js";

/** @typedef {import("./crowd.js").Units & {id: string, title: string, price: number, paused: boolean, state: string}} Offer */

const places = /** @type {const} */ (["quota", "available", "held", "sold"]);

/** @type {Record<string, import("../ui/parts.js").Tone>} */
const tones = { open: "good", upcoming: "info", paused: "bad", held: "warn" };

/** @param {Offer} offer */
function drawRow({ id, title, price }) {
  const switchTo = (/** @type {"pause" | "resume"} */ name) =>
    drawButton(t(`live.${name}`), () => admin("POST", `/offers/${id}/${name}`).then(() => toast(t(`live.${name}d`))), { kind: name === "pause" ? "danger" : "text", name });
  async function addQuota() {
    const fields = [numberField("delta", t("live.more_units"), { min: 1, hint: t("live.more_units_hint") })];
    if (await formDialog({ title, fields, label: t("live.add_quota"), submit: (values) => admin("POST", `/offers/${id}/quota`, values) })) toast();
  }
  const [pause, resume, more] = [switchTo("pause"), switchTo("resume"), drawButton(t("live.add_quota"), addQuota, { kind: "text", name: "quota" })];
  const state = make("span", {});
  const counts = places.map(() => make("span", {}));
  /** @param {Offer} offer */
  function show(offer) {
    const message = `live_state.${offer.state}`;
    fill(state, drawBadge(hasMessage(message) ? t(message) : offer.state, tones[offer.state]));
    places.forEach((place, i) => say(counts[i], count(offer[place])));
    more.hidden = offer.state === "ended";
    pause.hidden = more.hidden || offer.paused;
    resume.hidden = more.hidden || !offer.paused;
  }
  return { name: drawPair(title, money(price)), state, counts, actions: [pause, resume, more], show };
}

/** @param {boolean} controls */
export function drawOffers(controls) {
  /** @type {ReturnType<typeof drawRow>[]} */
  let rows = [];
  let [drawn, following] = ["", ""];
  /** The cursor of each page up to this one. */
  const cursors = [""];
  const table = make("div", {});
  const turner = (/** @type {string} */ name, /** @type {() => unknown} */ turn) =>
    make("button", { type: "button", className: "button quiet small", name, onclick: () => void (turn(), (previous.disabled = next.disabled = true)) }, t(`list.${name}`));
  const previous = turner("previous", () => cursors.pop());
  const next = turner("next", () => cursors.push(following));
  const pager = make("div", { className: "pager", hidden: true }, previous, next);

  /** @param {{offers: Offer[], next?: string}} view */
  function show({ offers, next: cursor = "" }) {
    const ids = offers.map((offer) => offer.id).join();
    if (ids !== drawn) {
      [drawn, rows] = [ids, offers.map(drawRow)];
      /** @type {(import("../ui/list.js").Column<(typeof rows)[number]> | false)[]} */
      const columns = [
        { label: t("live.offer"), cell: (row) => row.name },
        { label: t("common.status"), cell: (row) => row.state },
        ...places.map((place, i) => ({ label: t(`live_units.${place}`), kind: /** @type {const} */ ("number"), cell: (/** @type {(typeof rows)[number]} */ row) => row.counts[i] })),
        controls && { label: t("common.actions"), kind: "actions", cell: (row) => row.actions },
      ];
      fill(table, drawTable(columns, rows));
    }
    offers.forEach((offer, i) => rows[i].show(offer));
    following = cursor;
    previous.disabled = cursors.length === 1;
    // A reply may be from before the page was turned.
    next.disabled = !cursor || cursor === cursors.at(-1);
    pager.hidden = previous.disabled && !cursor;
  }
  return { element: make("section", { className: "card list", id: "offers" }, table, pager), show, cursor: () => cursors.at(-1) };
}
