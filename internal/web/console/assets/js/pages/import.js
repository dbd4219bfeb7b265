import { fill } from "../lib/dom.js";
import { t } from "../lib/text.js";
import { selectField } from "../ui/fields.js";
import { count, money } from "../ui/format.js";
import { readMerchants } from "../ui/merchants.js";
import { drawHeading, drawPair } from "../ui/parts.js";
import { drawDownloads, drawImporter } from "../sheets.js";

/** @type {import("../ui/page.js").Page} */
export default {
  roles: ["operator", "merchant"],
  menu: { group: "catalog", order: 90, icon: "M12 15V4M8 8l4-4 4 4M4 14v6h16v-6" },
  async draw({ root, me }) {
    const merchants = me.role === "operator" ? await readMerchants() : new Map();
    const merchant = merchants.size > 1 &&
      selectField("merchant_id", t("import.as"), [...merchants].slice(1), { optional: true, none: t("common.house"), hint: t("import.as_hint") });
    fill(root,
      drawHeading({ title: t("import.title"), about: t("import.about") }, ...drawDownloads("/products/export", () => ({ merchant_id: merchant ? merchant.value() : "" }))),
      ...drawImporter({
        base: "/products",
        help: t("import.help"),
        merchant,
        facts: (r) => [[t("import.products"), r.new_products], [t("import.created"), r.created], [t("import.updated"), r.updated - r.unchanged], [t("sheets.keep"), r.unchanged]],
        columns: [
          { label: t("import.product"), cell: (r) => drawPair(r.title, [r.brand, r.category].filter(Boolean).join(" · ")) },
          { label: t("import.code"), cell: (r) => drawPair(r.code, Object.values(r.options ?? {}).join(" / ")) },
          { label: t("import.price"), kind: "number", cell: (r) => money(r.price) },
          { label: t("import.stock"), kind: "number", cell: (r) => (r.stock === undefined ? "—" : count(r.stock)) },
        ],
      }));
  },
};
