// The parts that an order's page and the list of orders share.

import { make } from "./lib/dom.js";
import { t, yuan } from "./lib/text.js";

/**
 * @typedef {object} Order
 * @property {string} id
 * @property {string} status
 * @property {string} [reason]
 * @property {number} total
 * @property {{title: string, quantity: number, price: number}[]} lines
 * @property {string} [picture]
 * @property {import("./addresses.js").Place} [address]
 * @property {{amount: number, reason: string, made_at?: string}[]} [refunds]
 * @property {string} created_at
 * @property {string} due_at
 * @property {string} [paid_at]
 */

/** @param {Order} order */
export const drawStatus = (order) => make("span", { className: `badge ${order.status}` }, t(`status.${order.status}`));

/** @param {Order} order */
export function drawGoods(order) {
  const lines = order.lines.map((line) =>
    make("li", {}, make("span", {}, line.title), make("span", { className: "muted" }, `${yuan(line.price)} × ${line.quantity}`)),
  );
  const picture = order.picture ? make("img", { className: "picture", src: order.picture, alt: "" }) : make("div", { className: "picture" });
  return make("div", { className: "goods" }, picture, make("ul", {}, ...lines));
}
