// The parts that an order's page, the list of orders and the checkout share.

import { make } from "./lib/dom.js";
import { drawFact, drawLine, productLink } from "./lib/parts.js";
import { t, yuan } from "./lib/text.js";

/** @typedef {{subtotal: number, discount: number, points: number, shipping: number, total: number, points_earned: number}} Breakdown */
/** @typedef {{sku_id: string, product_id: string, merchant_id: string, title: string, picture?: string, quantity: number, price: number, refunded_quantity: number}} Line */
/** @typedef {Breakdown & OrderFields} Order */

/**
 * @typedef {object} OrderFields
 * @property {string} id
 * @property {string} status
 * @property {string} [reason]
 * @property {Line[]} lines
 * @property {boolean} refundable
 * @property {{merchant_id: string, carrier: string, tracking_number: string, created_at: string}[]} [shipments]
 * @property {import("./refunds.js").Request[]} [refund_requests]
 * @property {import("./addresses.js").Place} [address]
 * @property {{amount: number, reason: string, made_at?: string}[]} [refunds]
 * @property {string} created_at
 * @property {string} due_at
 * @property {string} [paid_at]
 */

/** @param {Order} order */
export const drawStatus = (order) => make("span", { className: `badge ${order.status}` }, t(`status.${order.status}`));

/**
 * @param {Order} order
 * @param {boolean} [linked] Whether a line leads to its product.
 */
export function drawGoods(order, linked) {
  const lines = order.lines.map((line) =>
    drawLine(
      line.picture,
      linked ? make("a", { href: productLink(line) }, line.title) : make("span", {}, line.title),
      make("span", { className: "muted" }, `${yuan(line.price)} × ${line.quantity}`),
      line.refunded_quantity > 0 && make("span", { className: "flag" }, t("order.units_refunded", { Count: line.refunded_quantity })),
    ),
  );
  return make("ul", { className: "stack" }, ...lines);
}

/**
 * How a total comes about, for an order or its preview.
 * @param {Breakdown} sums
 */
export const drawBreakdown = (sums) => [
  drawFact(t("sum.goods"), yuan(sums.subtotal)),
  sums.discount > 0 && drawFact(t("sum.coupon"), `−${yuan(sums.discount)}`),
  sums.points > 0 && drawFact(t("sum.points", { Count: sums.points }), `−${yuan(sums.points)}`),
  drawFact(t("sum.shipping"), sums.shipping > 0 ? yuan(sums.shipping) : t("sum.free")),
];
