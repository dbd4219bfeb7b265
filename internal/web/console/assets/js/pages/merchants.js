import { fill } from "../lib/dom.js";
import { t } from "../lib/text.js";
import { admin } from "../ui/admin.js";
import { formDialog, toast } from "../ui/dialog.js";
import { textField } from "../ui/fields.js";
import { drawList } from "../ui/list.js";
import { drawButton, drawHeading, drawLink, drawPair } from "../ui/parts.js";

/** @typedef {{id: string, name: string}} Merchant */

/** @type {import("../ui/page.js").Page} */
export default {
  roles: ["operator"],
  menu: { group: "shop", order: 10, icon: "M3 9l2-5h14l2 5a3 3 0 0 1-6 0 3 3 0 0 1-6 0 3 3 0 0 1-6 0M5 12v8h14v-8M10 20v-5h4v5" },
  async draw({ root }) {
    /** @param {Merchant} [merchant] */
    async function edit(merchant) {
      const saved = await formDialog({
        title: t(merchant ? "merchants.rename" : "merchants.add"),
        fields: [textField("name", t("common.name"), { value: merchant?.name, max: 100 })],
        submit: (values) => (merchant ? admin("PATCH", `/merchants/${merchant.id}`, values) : admin("POST", "/merchants", values)),
      });
      if (saved) await list.reload().then(() => toast());
    }
    /** @type {import("../ui/list.js").Column<Merchant>[]} */
    const columns = [
      { label: t("common.merchant"), cell: (m) => drawPair(m.name || t("common.house"), m.id) },
      {
        label: t("common.actions"),
        kind: "actions",
        cell: (m) => [
          m.name !== "" && drawButton(t("merchants.rename"), () => edit(m), { kind: "text", name: "rename" }),
          drawLink(`/products?merchant_id=${m.id}`, t("merchants.products")),
          drawLink(`/enrolments?merchant_id=${m.id}`, t("enrolments.title")),
          drawLink(`/staff?merchant_id=${m.id}`, t("merchants.accounts")),
        ],
      },
    ];
    const list = await drawList({ path: "/merchants", columns });
    fill(root, drawHeading({ title: t("merchants.title"), about: t("merchants.about") }, drawButton(t("merchants.add"), () => edit(), { kind: "main", name: "add" })), list.element);
  },
};
