import { linesToShip, ship } from "../aftersale.js";
import { drawGoods, merchantFilter } from "../goods.js";
import { fill } from "../lib/dom.js";
import { t } from "../lib/text.js";
import { drawOrder, drawStatus, statusTones } from "../order-detail.js";
import { drawDownloads } from "../sheets.js";
import { toast } from "../ui/dialog.js";
import { choicesOf, selectField, textField, timeField } from "../ui/fields.js";
import { drawTime, money } from "../ui/format.js";
import { drawList } from "../ui/list.js";
import { readMerchants } from "../ui/merchants.js";
import { drawButton, drawHeading, drawLink, drawPair } from "../ui/parts.js";

/** @typedef {import("../aftersale.js").Order} Order */

/** @param {Order} order */
function drawContents({ lines, offer_id }) {
  const notes = [`× ${lines[0].quantity}`, lines.length > 1 && t("orders.more_lines", { Count: lines.length - 1 }), offer_id && t("orders.flash")];
  return drawGoods(lines[0].picture, lines[0].title, notes.filter(Boolean).join(" · "));
}

/** @type {import("../ui/page.js").Page} */
export default {
  roles: ["operator", "support", "merchant"],
  menu: { group: "orders", order: 10, icon: "M6 3h12v18l-3-2-3 2-3-2-3 2zM9 8h6M9 12h6" },
  async draw(visit) {
    const merchants = await readMerchants();
    if (visit.path.length > 0) return drawOrder(visit, merchants);

    /** @param {Order} order */
    async function send(order) {
      if (await ship(order, merchants)) await list.reload().then(() => toast());
    }
    /** @type {import("../ui/list.js").Column<Order>[]} */
    const columns = [
      { label: t("orders.number"), cell: (o) => drawPair(drawLink(`/orders/${o.id}`, o.id), drawTime(o.created_at, true)) },
      { label: t("orders.goods"), cell: drawContents },
      { label: t("orders.recipient"), cell: (o) => (o.address ? drawPair(o.address.recipient, o.address.phone) : "—") },
      { label: t("orders.total"), kind: "number", cell: (o) => drawPair(money(o.total), o.refunded > 0 && `${t("orders.refunded")} ${money(o.refunded)}`) },
      { label: t("common.status"), cell: drawStatus },
      {
        label: t("common.actions"),
        kind: "actions",
        cell: (o) => [linesToShip(o).length > 0 && drawButton(t("orders.ship"), () => send(o), { kind: "text", name: "ship" }), drawLink(`/orders/${o.id}`, t("common.view"))],
      },
    ];
    const list = await drawList({
      path: "/orders",
      filters: [
        textField("number", t("orders.number"), { optional: true, max: 19 }),
        selectField("status", t("common.status"), choicesOf("order_state", Object.keys(statusTones)), { optional: true }),
        merchantFilter(merchants),
        textField("buyer_id", t("orders.buyer"), { optional: true, max: 19 }),
        textField("offer_id", t("orders.offer"), { optional: true, max: 19 }),
        timeField("from", t("orders.from"), { optional: true }),
        timeField("until", t("orders.until"), { optional: true }),
      ],
      columns,
      empty: t("orders.none"),
    });
    fill(visit.root, drawHeading({ title: t("orders.title"), about: t("orders.about") }, ...drawDownloads("/orders/export", list.query)), list.element);
  },
};
