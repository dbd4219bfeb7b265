import { conditionOf, validityOf } from "../coupons.js";
import { load, onPress } from "../lib/actions.js";
import { api, refused } from "../lib/api.js";
import { make, part } from "../lib/dom.js";
import { fillList } from "../lib/lists.js";
import { link, price, t } from "../lib/text.js";

/**
 * The coupon of each copy that is drawn. The shop has the last word on the limit.
 * @type {string[]}
 */
const held = [];

/**
 * @param {import("../coupons.js").Terms} coupon
 * @param {string} state
 * @param {HTMLElement} action
 */
const drawCoupon = (coupon, state, action) =>
  make(
    "li",
    { className: `card coupon ${state}` },
    make("p", { className: "worth" }, make("span", { className: "price" }, price(coupon.amount_off)), make("small", {}, conditionOf(coupon))),
    make("p", { className: "place" }, make("strong", {}, coupon.title), make("small", { className: "muted" }, validityOf(coupon))),
    action,
  );

/** @param {import("../coupons.js").HeldCoupon} coupon */
function drawHeld(coupon) {
  held.push(coupon.coupon_id);
  const label = t(`coupon_state.${coupon.state}`);
  const path = coupon.order_id ? `/orders/${coupon.order_id}` : coupon.state === "usable" && "/search";
  return drawCoupon(coupon, coupon.state, path ? make("a", { className: "button quiet small", href: link(path) }, label) : make("span", { className: "badge" }, label));
}

/** @param {import("../coupons.js").Terms & {limit_per_buyer: number}} coupon */
function drawClaimable(coupon) {
  const claimed = make("span", { className: "badge" }, t("coupons.claimed"));
  const atLimit = () => held.filter((id) => id === coupon.id).length >= coupon.limit_per_buyer;
  const button = onPress(make("button", { className: "button small claim" }, t("coupons.claim")), async () => {
    part("#mine ul").prepend(drawHeld(await api("POST", `/coupons/${coupon.id}/claims`)));
    part("#mine .empty").hidden = true;
    if (atLimit()) button.replaceWith(claimed);
  });
  return drawCoupon(coupon, "", atLimit() ? claimed : button);
}

load(async () => {
  try {
    await fillList(part("#mine"), "/me/coupons", drawHeld);
  } catch (error) {
    // A guest may look, and logs in to claim.
    if (!refused(error, "unauthorized")) throw error;
    part("#own").hidden = true;
  }
  await fillList(part("#claimable"), "/coupons", drawClaimable);
});
