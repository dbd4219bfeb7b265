// Shipping and refunding, which the pages of orders and of refunds share.

import { suggesting } from "./goods.js";
import { make } from "./lib/dom.js";
import { t } from "./lib/text.js";
import { admin } from "./ui/admin.js";
import { formDialog } from "./ui/dialog.js";
import { checkField, numberField, selectField, textField } from "./ui/fields.js";
import { drawTime, money } from "./ui/format.js";
import { drawBadge, drawButton, drawFacts, drawPair } from "./ui/parts.js";

/** @typedef {{sku_id: string, merchant_id: string, title: string, picture?: string, quantity: number, price: number, total: number, shipped: boolean, refunded_quantity: number}} Line */
/** @typedef {{merchant_id: string, carrier: string, tracking_number: string, created_at: string}} Shipment */
/**
 * @typedef {object} Request
 * @property {string} id
 * @property {string} order_id
 * @property {"requested" | "approved" | "rejected" | "withdrawn"} status
 * @property {boolean} by_staff
 * @property {boolean} restock
 * @property {boolean} [partial]
 * @property {string} [reason]
 * @property {string} [answer]
 * @property {number} amount
 * @property {{sku_id: string, quantity: number, title?: string}[]} lines
 * @property {string} created_at
 */
/**
 * @typedef {object} Order
 * @property {string} id
 * @property {string} buyer_id
 * @property {string} [offer_id]
 * @property {"unpaid" | "paid" | "shipped" | "completed" | "cancelled" | "refunded"} status
 * @property {string} [reason]
 * @property {boolean} [partial]
 * @property {Line[]} lines
 * @property {number} subtotal
 * @property {number} discount
 * @property {number} points
 * @property {number} shipping
 * @property {number} total
 * @property {number} refunded
 * @property {{recipient: string, phone: string, region: string, street: string}} [address]
 * @property {Shipment[]} [shipments]
 * @property {Request[]} [refund_requests]
 * @property {{amount: number, reason: string, made_at?: string}[]} [refunds]
 * @property {string} created_at
 * @property {string} [due_at]
 * @property {string} [paid_at]
 * @property {string} [closed_at]
 */

const carriers = ["顺丰速运", "京东物流", "中通快递", "圆通速递", "申通快递", "韵达快递", "极兔速递", "德邦快递", "EMS"];
const lastCarrier = "flashmall.carrier";

/** @param {Line} line */
const unitsLeft = (line) => line.quantity - line.refunded_quantity;

/** @param {Order} order */
export const linesToShip = (order) => (order.status === "paid" ? order.lines.filter((line) => !line.shipped && unitsLeft(line) > 0) : []);

/** @param {Order} order */
export const awaitsAnswer = (order) => order.refund_requests?.some((request) => request.status === "requested") ?? false;

/** @param {Order} order */
export const canRefund = (order) => ["paid", "shipped", "completed"].includes(order.status) && !awaitsAnswer(order) && order.lines.some((line) => unitsLeft(line) > 0);

/** @param {Order} order */
export const drawAddress = ({ address: a }) => a && drawPair(`${a.recipient} ${a.phone}`, `${a.region} ${a.street}`);

/** @param {{title?: string, quantity: number}[]} lines */
const drawUnits = (lines) => make("ul", {}, ...lines.map(({ title, quantity }) => make("li", {}, `${title} × ${quantity}`)));

/**
 * Asks for a parcel's tracking, and ships.
 * @param {Order} order
 * @param {Map<string, string>} merchants
 * @param {Shipment} [shipment] One to correct.
 */
export function ship(order, merchants, shipment) {
  const lines = shipment ? order.lines.filter((line) => unitsLeft(line) > 0) : linesToShip(order);
  const senders = shipment ? [shipment.merchant_id] : [...new Set(lines.map((line) => line.merchant_id))];
  const sender = selectField("merchant_id", t("common.merchant"), senders.map((id) => [id, merchants.get(id) ?? id]));
  sender.element.hidden = senders.length === 1;
  const parcel = make("div", {});
  const carrier = textField("carrier", t("orders.carrier"), { value: shipment?.carrier ?? localStorage.getItem(lastCarrier) ?? "", max: 64, half: true });
  return formDialog({
    title: t(shipment ? "orders.correct" : "orders.ship"),
    label: t(shipment ? "site.save" : "orders.ship"),
    fields: [
      awaitsAnswer(order) && make("p", { className: "caution" }, t("orders.refund_waits")),
      sender,
      drawFacts([t("orders.parcel"), parcel], [t("orders.address"), drawAddress(order)]),
      suggesting(carrier, () => carriers),
      textField("tracking_number", t("orders.tracking"), { value: shipment?.tracking_number, max: 64, half: true }),
    ],
    onChange: ({ merchant_id }) => parcel.replaceChildren(drawUnits(lines.filter((line) => line.merchant_id === merchant_id).map((line) => ({ ...line, quantity: unitsLeft(line) })))),
    async submit(values) {
      await admin("POST", `/orders/${order.id}/shipments`, { ...values, merchant_id: sender.value() });
      localStorage.setItem(lastCarrier, values.carrier);
    },
  });
}

/** @param {boolean} value */
const restockField = (value) => checkField("restock", t("refunds.restock"), { value, hint: t("refunds.restock_hint") });

/**
 * Asks which units to refund, and refunds them.
 * @param {Order} order
 */
export function refund(order) {
  const lines = order.lines.filter((line) => unitsLeft(line) > 0);
  const counts = lines.map((line) =>
    numberField(`units-${line.sku_id}`, line.title, {
      value: unitsLeft(line), min: 0, max: unitsLeft(line), hint: t("refunds.line_paid", { Amount: money(line.total), Count: line.quantity }),
    }));
  // With one key for the dialog, pressing again after a lost answer does not refund twice.
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  return formDialog({
    title: t("refunds.which"),
    label: t("orders.refund"),
    fields: [...counts, textField("reason", t("refunds.reason"), { optional: true, max: 200 }), restockField(!lines.some((line) => line.shipped))],
    submit({ reason, restock }) {
      const units = lines.map(({ sku_id }, at) => ({ sku_id, quantity: counts[at].value() })).filter(({ quantity }) => quantity > 0);
      return admin("POST", `/orders/${order.id}/refunds`, { lines: units, reason, restock }, { "Idempotency-Key": key });
    },
  });
}

/**
 * @param {Request} request
 * @param {"approve" | "reject"} verdict
 */
const decide = (request, verdict) =>
  formDialog({
    title: t(`refunds.ask_${verdict}`, { Amount: money(request.amount) }),
    label: t(`refunds.${verdict}`),
    fields: [
      drawFacts([t("orders.goods"), drawUnits(request.lines)], [t("refunds.reason"), request.reason]),
      textField("answer", t("refunds.answer"), { optional: true, max: 200 }),
      verdict === "approve" && restockField(false),
    ],
    submit: (values) => admin("POST", `/refund-requests/${request.id}/${verdict}`, values),
  });

/**
 * The columns of refund requests whose lines have titles.
 * @param {(changed: unknown) => Promise<void>} done
 * @returns {import("./ui/list.js").Column<Request>[]}
 */
export const requestColumns = (done) => [
  { label: t("orders.goods"), cell: (r) => drawUnits(r.lines) },
  { label: t("refunds.amount"), kind: "number", cell: (r) => money(r.amount) },
  { label: t("refunds.reason"), cell: (r) => drawPair(r.reason ?? "—", r.answer && t("refunds.answered", { Answer: r.answer })) },
  { label: t("refunds.asked"), cell: (r) => drawPair(drawTime(r.created_at), t(r.by_staff ? "refunds.by_staff" : "refunds.by_buyer")) },
  {
    label: t("common.status"),
    cell: (r) => drawPair(drawBadge(t(`request_state.${r.status}`), r.status === "requested" ? "warn" : r.status === "approved" ? "good" : ""), r.restock && t("refunds.restocked")),
  },
  {
    label: t("common.actions"),
    kind: "actions",
    cell: (r) =>
      r.status === "requested" &&
      (r.partial
        ? make("small", {}, t("refunds.shared"))
        : [
            drawButton(t("refunds.approve"), () => decide(r, "approve").then(done), { kind: "text", name: "approve" }),
            drawButton(t("refunds.reject"), () => decide(r, "reject").then(done), { kind: "danger", name: "reject" }),
          ]),
  },
];
