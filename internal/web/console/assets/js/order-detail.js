// One order, with all that staff can do to it.

import { awaitsAnswer, canRefund, drawAddress, linesToShip, refund, requestColumns, ship } from "./aftersale.js";
import { drawGoods } from "./goods.js";
import { confirmed } from "./lib/actions.js";
import { fill, make } from "./lib/dom.js";
import { drawFact } from "./lib/parts.js";
import { t } from "./lib/text.js";
import { admin, adminRead } from "./ui/admin.js";
import { toast } from "./ui/dialog.js";
import { count, drawTime, money } from "./ui/format.js";
import { drawTable } from "./ui/list.js";
import { drawBadge, drawButton, drawCard, drawFacts, drawHeading, drawLink } from "./ui/parts.js";

/** @typedef {import("./aftersale.js").Order} Order */
/** @typedef {Map<string, string>} Merchants */

/** @type {Record<Order["status"], import("./ui/parts.js").Tone>} */
export const statusTones = { unpaid: "warn", paid: "info", shipped: "good", completed: "good", cancelled: "", refunded: "" };

/** @param {Order} order */
export const drawStatus = (order) =>
  make("div", { className: "badges" },
    drawBadge(t(`order_state.${order.status}`), statusTones[order.status]),
    order.status === "paid" && order.shipments && drawBadge(t(linesToShip(order).length > 0 ? "orders.part_shipped" : "orders.own_shipped"), "good"),
    awaitsAnswer(order) && drawBadge(t("orders.refund_asked"), "bad"));

/**
 * @param {Order} order
 * @param {import("./ui/page.js").Me} me
 */
const drawSummary = (order, me) =>
  drawCard("",
    order.partial && make("p", { className: "caution" }, t("orders.partial")),
    drawFacts(
      [t("common.status"), drawStatus(order)],
      [t("orders.buyer"), me.role === "merchant" ? order.buyer_id : drawLink(`/buyers/${order.buyer_id}`, order.buyer_id)],
      [t("orders.offer"), order.offer_id && drawLink(`/orders?offer_id=${order.offer_id}`, order.offer_id)],
      [t("orders.created"), drawTime(order.created_at, true)],
      [t("orders.paid"), order.paid_at && drawTime(order.paid_at, true)],
      [t(order.status === "unpaid" ? "orders.pay_by" : "orders.received_by"), order.due_at && drawTime(order.due_at, true)],
      [t("orders.closed"), order.closed_at && drawTime(order.closed_at, true)],
      [t("orders.cancelled_by"), order.status === "cancelled" && t(`cancelled_by.${order.reason}`)],
      [t("orders.address"), drawAddress(order) ?? t("orders.no_address")]));

/**
 * @param {Order} order
 * @param {Merchants} merchants
 */
function drawLines(order, merchants) {
  const taken = (/** @type {number} */ fen) => (fen > 0 ? `−${money(fen)}` : undefined);
  return drawCard(t("orders.goods"),
    drawTable([
      { label: t("products.product"), cell: (l) => drawGoods(l.picture, l.title, merchants.size > 1 && merchants.get(l.merchant_id)) },
      { label: t("products.price"), kind: "number", cell: (l) => money(l.price) },
      { label: t("stock.units"), kind: "number", cell: (l) => count(l.quantity) },
      { label: t("orders.line_total"), kind: "number", cell: (l) => money(l.total) },
      {
        label: t("common.status"),
        cell: (l) => make("div", { className: "badges" },
          l.shipped && drawBadge(t("order_state.shipped"), "good"),
          l.refunded_quantity > 0 && drawBadge(t("orders.units_refunded", { Count: l.refunded_quantity }))),
      },
    ], order.lines),
    make("dl", { className: "facts order-totals" },
      drawFact(t("orders.subtotal"), money(order.subtotal)),
      drawFact(t("orders.coupon"), taken(order.discount)),
      drawFact(t("buyers.points"), taken(order.points)),
      drawFact(t("orders.shipping"), order.shipping > 0 ? money(order.shipping) : undefined),
      make("div", { className: "total" }, make("dt", {}, t("orders.total")), make("dd", {}, money(order.total))),
      drawFact(t("orders.refunded"), order.refunded > 0 ? money(order.refunded) : undefined)));
}

/**
 * @param {import("./ui/page.js").Visit} visit
 * @param {Merchants} merchants
 */
export async function drawOrder(visit, merchants) {
  /** @type {Order} */
  const order = await adminRead(`/orders/${visit.path[0]}`);
  /** @param {unknown} changed */
  async function done(changed) {
    if (changed) await drawOrder(visit, merchants).then(() => toast());
  }
  const cancel = async () => (await confirmed(t("orders.ask_cancel"))) && admin("POST", `/orders/${order.id}/cancel`);
  const titles = new Map(order.lines.map((line) => [line.sku_id, line.title]));
  const requests = order.refund_requests?.map((r) => ({ ...r, lines: r.lines.map((line) => ({ ...line, title: titles.get(line.sku_id) })) }));
  fill(visit.root,
    drawHeading({ title: t("orders.numbered", { Number: order.id }), back: { path: "/orders", label: t("orders.title") } },
      order.status === "unpaid" && !order.partial && drawButton(t("orders.cancel"), () => cancel().then(done), { name: "cancel" }),
      canRefund(order) && drawButton(t("orders.refund"), () => refund(order).then(done), { name: "refund" }),
      linesToShip(order).length > 0 && drawButton(t("orders.ship"), () => ship(order, merchants).then(done), { kind: "main", name: "ship" })),
    drawSummary(order, visit.me),
    drawLines(order, merchants),
    order.shipments && drawCard(t("orders.shipments"), drawTable([
      { label: t("common.merchant"), cell: (s) => merchants.get(s.merchant_id) },
      { label: t("orders.carrier"), cell: (s) => s.carrier },
      { label: t("orders.tracking"), cell: (s) => s.tracking_number },
      { label: t("common.time"), cell: (s) => drawTime(s.created_at) },
      ["paid", "shipped"].includes(order.status) && {
        label: t("common.actions"),
        kind: "actions",
        cell: (s) => drawButton(t("orders.correct"), () => ship(order, merchants, s).then(done), { kind: "text", name: "correct" }),
      },
    ], order.shipments)),
    requests && drawCard(t("refunds.title"), drawTable(requestColumns(done), requests)),
    order.refunds && drawCard(t("orders.money_back"), drawTable([
      { label: t("refunds.reason"), cell: (r) => t(`money_back.${r.reason}`) },
      { label: t("refunds.amount"), kind: "number", cell: (r) => money(r.amount) },
      { label: t("orders.sent_back"), cell: (r) => (r.made_at ? drawTime(r.made_at, true) : drawBadge(t("orders.owed"), "warn")) },
    ], order.refunds)));
}
