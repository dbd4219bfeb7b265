import { categoryChoices, coverOf, drawGoods, lowStockFilter, merchantFilter, readCategories, variantOf } from "../goods.js";
import { fill } from "../lib/dom.js";
import { hasMessage, t } from "../lib/text.js";
import { admin } from "../ui/admin.js";
import { formDialog, openDialog, toast } from "../ui/dialog.js";
import { choicesOf, numberField, selectField, textField } from "../ui/fields.js";
import { count, drawTime } from "../ui/format.js";
import { drawList, drawTable } from "../ui/list.js";
import { readMerchants } from "../ui/merchants.js";
import { drawBadge, drawButton, drawFacts, drawHeading, drawLink, drawPair } from "../ui/parts.js";

/** @typedef {import("../goods.js").Product} Product */
/** @typedef {import("../goods.js").SKU} SKU */
/** @typedef {{from: string, to: string, quantity: number, reason: string, offer_id?: string, created_at: string}} Move */

/**
 * The shop's own reasons have words, and a person's are shown as typed.
 * @param {Move} move
 */
function reasonOf({ reason }) {
  const id = `stock_reason.${reason.replaceAll(" ", "_")}`;
  return hasMessage(id) ? t(id) : reason;
}

/** @param {SKU} sku */
async function showLedger(sku) {
  /** @type {import("../ui/list.js").Column<Move>[]} */
  const columns = [
    { label: t("common.time"), cell: (m) => drawTime(m.created_at, true) },
    { label: t("stock.reason"), cell: (m) => drawPair(reasonOf(m), m.offer_id && t("stock.of_offer", { Offer: m.offer_id })) },
    { label: t("stock.move"), cell: (m) => [m.from, m.to].map((place) => t(`stock_place.${place}`)).join(" → ") },
    { label: t("stock.units"), kind: "number", cell: (m) => count(m.quantity) },
    { label: t("stock.change"), kind: "number", cell: (m) => (m.to === "available" ? `+${count(m.quantity)}` : m.from === "available" ? `−${count(m.quantity)}` : "") },
  ];
  const list = await drawList({ path: `/skus/${sku.id}/ledger`, columns, inURL: false });
  openDialog({ title: t("stock.ledger_of", { Code: sku.code }), wide: true }, list.element);
}

/** @param {SKU} sku */
const adjust = (sku) =>
  formDialog({
    title: t("stock.adjust"),
    fields: [
      drawFacts([t("editor.code"), sku.code], [t("stock.available"), count(sku.available)]),
      selectField("way", t("stock.way"), choicesOf("stock_way", ["receive", "write_off"]), { half: true }),
      numberField("delta", t("stock.units"), { min: 1, max: 1e9, half: true }),
      textField("reason", t("stock.reason"), { optional: true, max: 200 }),
    ],
    submit: ({ way, delta, reason }) => admin("POST", `/skus/${sku.id}/stock`, { delta: way === "receive" ? delta : -delta, reason }),
  });

/** @type {import("../ui/page.js").Page} */
export default {
  roles: ["operator", "merchant"],
  menu: { group: "catalog", order: 20, icon: "m12 3 8 4v10l-8 4-8-4V7zM4 7l8 4 8-4M12 11v10" },
  async draw({ root }) {
    const [merchants, categories] = await Promise.all([readMerchants(), readCategories()]);
    const filters = [selectField("category", t("products.category"), categoryChoices(categories), { optional: true }), merchantFilter(merchants)];
    const low = lowStockFilter();

    /** @param {SKU} sku */
    async function change(sku) {
      if (!(await adjust(sku))) return;
      toast();
      await list.reload();
    }
    /** @type {import("../ui/list.js").Column<SKU>[]} */
    const skuColumns = [
      { label: t("editor.code"), cell: (s) => drawPair(s.code, [variantOf(s), !s.listed && t("products.delisted")].filter(Boolean).join(" · ")) },
      { label: t("stock.available"), kind: "number", cell: (s) => (s.available > 0 ? count(s.available) : drawBadge("0", "bad")) },
      { label: t("stock.held"), kind: "number", cell: (s) => count(s.held) },
      { label: t("stock.sold"), kind: "number", cell: (s) => count(s.units_sold) },
      {
        label: t("common.actions"),
        kind: "actions",
        cell: (s) => [
          drawButton(t("stock.adjust_short"), () => change(s), { kind: "text", name: "adjust" }),
          drawButton(t("stock.ledger"), () => showLedger(s), { kind: "text", name: "ledger" }),
        ],
      },
    ];
    /** @param {Product} product */
    const skusOf = ({ skus }) => skus.filter((sku) => sku.available <= (low.value() ?? Infinity));
    /** @type {import("../ui/list.js").Column<Product>[]} */
    const columns = [
      { label: t("products.product"), cell: (p) => drawGoods(coverOf(p), drawLink(`/products/${p.id}`, p.title), merchants.size > 1 && merchants.get(p.merchant_id)) },
      { label: drawTable(skuColumns, []), cell: (p) => drawTable(skuColumns, skusOf(p)) },
    ];
    const list = await drawList({ path: "/products", search: t("products.search"), filters: [...filters, low], columns, empty: t("products.none") });
    list.element.classList.add("stock-list");
    fill(root, drawHeading({ title: t("stock.title"), about: t("stock.about") }), list.element);
  },
};
