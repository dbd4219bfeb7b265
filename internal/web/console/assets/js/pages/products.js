import { coverOf, categoryChoices, drawGoods, findBrands, lowStockFilter, merchantFilter, readCategories, suggesting } from "../goods.js";
import { fill, make } from "../lib/dom.js";
import { link, t } from "../lib/text.js";
import { drawEditor } from "../product-editor.js";
import { drawDownloads } from "../sheets.js";
import { admin } from "../ui/admin.js";
import { toast } from "../ui/dialog.js";
import { selectField, textField } from "../ui/fields.js";
import { count, money } from "../ui/format.js";
import { drawList } from "../ui/list.js";
import { readMerchants } from "../ui/merchants.js";
import { drawBadge, drawButton, drawHeading, drawLink } from "../ui/parts.js";

/** @typedef {import("../goods.js").Product} Product */

/**
 * @param {Product} product
 * @param {(sku: import("../goods.js").SKU) => number} of
 */
const total = (product, of) => count(product.skus.reduce((sum, sku) => sum + of(sku), 0));

/** @param {Product} product */
function prices({ skus }) {
  const all = skus.map((sku) => sku.price);
  return [...new Set([Math.min(...all), Math.max(...all)])].map((price) => money(price)).join(" – ");
}

/**
 * @param {Product[]} products
 * @param {boolean} listed
 */
async function setListed(products, listed) {
  for (const { id } of products) await admin("PATCH", `/products/${id}`, { listed });
  toast();
}

/** @type {import("../ui/page.js").Page} */
export default {
  roles: ["operator", "merchant"],
  menu: { group: "catalog", order: 10, icon: "M5 8h14l1 12H4zM9 11V7a3 3 0 0 1 6 0v4" },
  async draw({ root, path }) {
    const [merchants, categories] = await Promise.all([readMerchants(), readCategories()]);
    if (path.length > 0) return drawEditor(root, path[0], merchants, categories);

    /** @type {(import("../ui/list.js").Column<Product> | false)[]} */
    const columns = [
      { label: t("products.product"), cell: (p) => drawGoods(coverOf(p), drawLink(`/products/${p.id}`, p.title), [p.brand, p.category].filter(Boolean).join(" · ")) },
      merchants.size > 1 && { label: t("common.merchant"), cell: (p) => merchants.get(p.merchant_id) },
      { label: t("products.price"), kind: "number", cell: prices },
      { label: t("products.skus"), kind: "number", cell: (p) => count(p.skus.length) },
      { label: t("stock.available"), kind: "number", cell: (p) => total(p, (sku) => sku.available) },
      { label: t("stock.sold"), kind: "number", cell: (p) => total(p, (sku) => sku.units_sold) },
      { label: t("common.status"), cell: (p) => (p.listed ? drawBadge(t("products.listed"), "good") : drawBadge(t("products.delisted"))) },
      {
        label: t("common.actions"),
        kind: "actions",
        cell: (p) => [
          drawLink(`/products/${p.id}`, t("common.edit")),
          drawLink(`/stock?q=${p.id}`, t("stock.title")),
          drawButton(t(p.listed ? "products.delist" : "products.list"), () => setListed([p], !p.listed).then(list.reload), { kind: p.listed ? "danger" : "text", name: "toggle" }),
        ],
      },
    ];
    const list = await drawList({
      path: "/products",
      search: t("products.search"),
      filters: [
        selectField("category", t("products.category"), categoryChoices(categories), { optional: true }),
        suggesting(textField("brand", t("products.brand"), { optional: true, max: 100 }), findBrands),
        merchantFilter(merchants),
        selectField("listed", t("common.status"), [["true", t("products.listed")], ["false", t("products.delisted")]], { optional: true }),
        lowStockFilter(),
      ],
      columns,
      bulk: [
        { label: t("products.list"), name: "list", work: (products) => setListed(products, true) },
        { label: t("products.delist"), name: "delist", work: (products) => setListed(products, false) },
      ],
      empty: t("products.none"),
    });
    const add = make("a", { className: "button", href: link("/products/new") }, t("products.add"));
    fill(root, drawHeading({ title: t("products.title"), about: t("products.about") }, ...drawDownloads("/products/export", list.query), add), list.element);
  },
};
