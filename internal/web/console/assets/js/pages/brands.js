import { confirmed } from "../lib/actions.js";
import { fill } from "../lib/dom.js";
import { t } from "../lib/text.js";
import { admin, withQuery } from "../ui/admin.js";
import { formDialog, toast } from "../ui/dialog.js";
import { textField } from "../ui/fields.js";
import { drawList } from "../ui/list.js";
import { drawButton, drawHeading, drawLink } from "../ui/parts.js";

/** @typedef {{id: string, name: string}} Brand */

/** @type {import("../ui/page.js").Page} */
export default {
  roles: ["operator"],
  menu: { group: "catalog", order: 40, icon: "M4 4h8l8 8-8 8-8-8zM8.5 8.5h.01" },
  async draw({ root }) {
    /** @param {Brand} [brand] */
    async function edit(brand) {
      const saved = await formDialog({
        title: brand?.name ?? t("brands.add"),
        fields: [textField("name", t("common.name"), { value: brand?.name, max: 100 })],
        submit: (values) => (brand ? admin("PATCH", `/brands/${brand.id}`, values) : admin("POST", "/brands", values)),
      });
      if (saved) await list.reload().then(() => toast());
    }

    /** @param {Brand} brand */
    async function remove({ id, name }) {
      if (!(await confirmed(t("brands.ask_delete", { Name: name })))) return;
      await admin("DELETE", `/brands/${id}`);
      await list.reload();
    }

    /** @type {import("../ui/list.js").Column<Brand>[]} */
    const columns = [
      { label: t("common.name"), cell: (b) => b.name },
      {
        label: t("common.actions"),
        kind: "actions",
        cell: (b) => [
          drawLink(withQuery("/products", { brand: b.name }), t("products.title")),
          drawButton(t("brands.rename"), () => edit(b), { kind: "text", name: "edit" }),
          drawButton(t("common.delete"), () => remove(b), { kind: "danger", name: "delete" }),
        ],
      },
    ];
    const list = await drawList({ path: "/brands", search: t("brands.search"), columns });
    fill(root, drawHeading({ title: t("brands.title"), about: t("brands.about") }, drawButton(t("brands.add"), () => edit(), { kind: "main", name: "add" })), list.element);
  },
};
