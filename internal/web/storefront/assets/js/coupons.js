// A coupon's terms in words.

import { moment, price, t } from "./lib/text.js";

/** @typedef {{id: string, title: string, amount_off: number, min_spend: number, starts_at: string, ends_at?: string}} Terms */
/** @typedef {Terms & {coupon_id: string, state: string, order_id?: string}} HeldCoupon */

/** @param {Terms} coupon */
export const conditionOf = (coupon) => (coupon.min_spend > 0 ? t("coupons.min_spend", { Amount: price(coupon.min_spend) }) : t("coupons.any_order"));

/** @param {Terms} coupon */
export const validityOf = (coupon) =>
  coupon.ends_at ? `${moment(coupon.starts_at)} – ${moment(coupon.ends_at)}` : t("coupons.from", { Time: moment(coupon.starts_at) });
