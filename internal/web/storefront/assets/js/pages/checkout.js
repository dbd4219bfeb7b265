// The confirmation page. Every sum on it is the shop's: each choice asks for a new
// preview, and only the token of the preview that is showing can be submitted.

import { addressEditor, drawAddressChoices } from "../addresses.js";
import { callCart, forgetCartCount, problemOf, variantOf } from "../cart.js";
import { conditionOf } from "../coupons.js";
import { load, onPress, report } from "../lib/actions.js";
import { Problem, api, explain, persist, refused } from "../lib/api.js";
import { fill, find, make, part, refill, say } from "../lib/dom.js";
import { drawChoice, drawFact, drawLine, productLink } from "../lib/parts.js";
import { link, price, t, yuan } from "../lib/text.js";
import { drawBreakdown } from "../orders.js";

/** @typedef {import("../cart.js").Item} Item */
/** @typedef {{address_id?: string, coupon_id?: string, points?: number, items?: {sku_id: string, quantity: number}[]}} Choice */
/**
 * @typedef {object} Options
 * @property {string} [token]
 * @property {Item[]} items
 * @property {import("../addresses.js").Address[]} addresses
 * @property {import("../coupons.js").HeldCoupon[]} coupons
 * @property {number} points_balance
 * @property {number} points_usable
 */

const root = part("#checkout");
const placeButton = find("#place-order", HTMLButtonElement);
const usePoints = find("#use-points", HTMLInputElement);
const pointsInput = find("#points", HTMLInputElement);
const query = new URLSearchParams(location.search);
const buyNow = query.get("sku");

/** @type {Choice} */
let choice = buyNow ? { items: [{ sku_id: buyNow, quantity: Number(query.get("quantity") ?? 1) }] } : {};
/** @type {import("../orders.js").Breakdown & Options} */
let preview;
let pending = Promise.resolve();
let placing = false;

/** @param {import("../lib/dom.js").Child[]} words */
function tell(...words) {
  fill(part("#alert"), ...words).scrollIntoView({ block: "nearest" });
}

/**
 * Previews a choice, giving up any coupon, points or address that the buyer has lost meanwhile.
 * @param {Choice} wanted
 * @returns {Promise<void>}
 */
async function ask(wanted) {
  try {
    preview = await persist(() => api("POST", "/checkout/preview", wanted));
    choice = wanted;
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    if (error.code === "not_found" && wanted.address_id) {
      tell(t("checkout.address_gone"));
      return ask({ ...wanted, address_id: undefined });
    }
    const { points = 0 } = error.body;
    const lostCoupon = error.code === "coupon_unavailable" && wanted.coupon_id;
    if (!lostCoupon && !(error.code === "points_unavailable" && points < (wanted.points ?? 0))) throw error;
    tell(explain(error));
    return ask(lostCoupon ? { ...wanted, coupon_id: undefined } : { ...wanted, points });
  }
}

/** @param {Item} item */
function drawRemedy(item) {
  const fewer = item.problem === "out_of_stock" && item.available > 0;
  if (buyNow && !fewer) return make("a", { className: "button quiet small", href: productLink(item) }, t("checkout.to_product"));
  const label = fewer ? t("checkout.buy_fewer", { Count: item.available }) : t("checkout.leave_out");
  return onPress(make("button", { className: "button quiet small remedy" }, label), async () => {
    if (buyNow) return choose({ items: [{ sku_id: buyNow, quantity: item.available }] });
    await callCart("PUT", `/items/${item.sku_id}`, fewer ? { quantity: item.available } : { quantity: item.quantity, selected: false });
    return choose({});
  });
}

/** @param {Item} item */
const drawItem = (item) =>
  drawLine(
    item.picture,
    make("span", {}, item.title),
    make("small", { className: "muted" }, variantOf(item)),
    make("p", { className: "row" }, `${yuan(item.price)} × ${item.quantity}`, !item.problem && make("small", { className: "muted" }, t("product.in_stock", { Count: item.available }))),
    item.problem && make("div", { className: "row" }, make("span", { className: "flag" }, problemOf(item)), drawRemedy(item)),
  );

function drawRewards() {
  const coupons = preview.coupons.map((coupon) => {
    const label = make("span", { className: "place" }, make("strong", {}, `−${price(coupon.amount_off)} · ${coupon.title}`), make("span", {}, conditionOf(coupon)));
    return drawChoice("coupon", coupon.id, coupon.id === choice.coupon_id, label);
  });
  const none = coupons.length > 0 ? drawChoice("coupon", "", !choice.coupon_id, t("checkout.no_coupon")) : make("p", { className: "muted" }, t("checkout.no_coupon_fits"));
  refill(part("#coupons"), ...coupons, none);
  say(part("#balance"), t("checkout.balance", { Count: preview.points_balance }));
  part("#spend").hidden = preview.points_usable === 0;
  say(part("#spend span"), t("checkout.use_points", { Amount: yuan(preview.points_usable) }));
  usePoints.checked = preview.points > 0;
  pointsInput.hidden = !usePoints.checked;
  pointsInput.value = String(preview.points);
}

function draw() {
  refill(part("#choices"), ...drawAddressChoices(preview.addresses, choice.address_id));
  fill(part("#lines"), ...preview.items.map(drawItem));
  drawRewards();
  fill(part("#breakdown"), ...drawBreakdown(preview), preview.points_earned > 0 && drawFact(t("sum.to_earn"), String(preview.points_earned)));
  say(part("#total"), yuan(preview.total));
  say(placeButton, t(preview.total > 0 ? "checkout.place" : "checkout.place_free"));
  placeButton.disabled = preview.items.some((item) => item.problem);
}

/** @param {boolean} empty */
function showEmpty(empty) {
  root.hidden = empty;
  part(".empty").hidden = !empty;
}

/**
 * Changes the choice, after any change that is still under way. One that fails is undone.
 * @param {Choice} change
 */
function choose(change) {
  placeButton.disabled = true;
  const mine = pending.then(async () => {
    try {
      await ask({ ...choice, ...change });
    } catch (error) {
      if (refused(error, "nothing_selected")) showEmpty(true);
      else report(error);
    }
    if (pending === mine) draw();
  });
  return (pending = mine);
}

/**
 * Says why a submit was refused.
 * @param {Problem} problem
 */
function explainRefusal(problem) {
  const { code, body } = problem;
  const item = preview.items.find(({ sku_id: sku }) => sku === body.sku_id);
  const name = item && `${item.title} ${variantOf(item)}`.trim();
  if (body.order_id) tell(t("checkout.already"), " ", make("a", { href: link(`/orders/${body.order_id}`) }, t("result.order")));
  else if (item && name && body.price) tell(t("checkout.new_price", { Text: name, Old: yuan(item.price), New: yuan(body.price) }));
  else if (code === "price_changed" && body.total !== undefined) tell(t("checkout.new_total", { New: yuan(body.total) }));
  else tell(name && `${name}: `, explain(problem));
}

async function place() {
  const { token } = preview;
  try {
    const { order_id: order } = await persist(() => api("POST", "/checkout", { token }));
    forgetCartCount();
    location.replace(link(`/orders/${order}`));
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    if (error.status === 409 || error.status === 404) {
      explainRefusal(error);
      await choose({});
    } else {
      // The order may exist. The token stays, so pressing again cannot make a second one.
      report(error);
      draw();
    }
    placing = root.inert = false;
  }
}

const edit = addressEditor((saved) => choose({ address_id: saved.id }));
part("#add-address").addEventListener("click", () => edit());

root.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement)) return;
  tell();
  if (target === usePoints) choose({ points: usePoints.checked ? preview.points_balance : 0 });
  else if (target === pointsInput) choose({ points: Math.max(0, Math.min(Math.trunc(pointsInput.valueAsNumber) || 0, preview.points_balance)) });
  else choose({ [`${target.name}_id`]: target.value || undefined });
});

placeButton.addEventListener("click", () => {
  if (placing) return;
  if (preview.token) {
    placing = root.inert = placeButton.disabled = true;
    tell();
    place();
  } else if (preview.addresses.length > 0) {
    tell(t("checkout.pick_address"));
  } else {
    edit();
  }
});

load(async () => {
  try {
    // Reading the cart finishes a merge that the login left undone.
    if (!buyNow) await persist(() => callCart("GET", ""));
    await ask(choice);
  } catch (error) {
    if (!refused(error, "nothing_selected")) throw error;
    showEmpty(true);
    return;
  }
  showEmpty(false);
  await choose({ address_id: preview.addresses[0]?.id, coupon_id: preview.coupons[0]?.id });
});
