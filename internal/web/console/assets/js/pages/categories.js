import { pathOf, readCategories } from "../goods.js";
import { confirmed } from "../lib/actions.js";
import { fill, make } from "../lib/dom.js";
import { t } from "../lib/text.js";
import { admin, withQuery } from "../ui/admin.js";
import { formDialog, toast } from "../ui/dialog.js";
import { numberField, selectField, textField } from "../ui/fields.js";
import { drawTable } from "../ui/list.js";
import { drawButton, drawEmpty, drawHeading, drawLink } from "../ui/parts.js";

/** @typedef {import("../goods.js").Category} Category */

const levels = 4;

/** @type {import("../ui/page.js").Page} */
export default {
  roles: ["operator"],
  menu: { group: "catalog", order: 30, icon: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z" },
  async draw({ root }) {
    let categories = await readCategories();
    const body = make("div", {});
    const search = make("input", { type: "search", name: "q", placeholder: t("categories.search"), ariaLabel: t("categories.search"), oninput: show });

    /** @param {Partial<Category>} category With no id, what a new one starts from. */
    async function edit({ id, name, parent_id, position = 0 }) {
      const parents = categories.filter((c) => c.above.length < levels - 1 && ![...c.above, c].some((each) => each.id === id));
      const saved = await formDialog({
        title: name ?? t("categories.add"),
        fields: [
          textField("name", t("common.name"), { value: name, max: 100 }),
          selectField("parent_id", t("categories.parent"), parents.map((c) => [c.id, pathOf(c)]), { value: parent_id, optional: true, none: t("categories.top") }),
          numberField("position", t("categories.position"), { value: position, min: -1e6, max: 1e6, hint: t("categories.position_hint") }),
        ],
        submit: (values) => (id ? admin("PATCH", `/categories/${id}`, { ...values, parent_id: values.parent_id ?? "" }) : admin("POST", "/categories", values)),
      });
      if (saved) await done();
    }

    /** @param {Category} category */
    async function remove({ id, name }) {
      if (!(await confirmed(t("categories.ask_delete", { Name: name })))) return;
      await admin("DELETE", `/categories/${id}`);
      await done();
    }

    async function done() {
      toast();
      categories = await readCategories();
      show();
    }

    /** @type {import("../ui/list.js").Column<Category>[]} */
    const columns = [
      { label: t("common.name"), cell: (c) => (search.value ? pathOf(c) : make("span", { className: `level-${c.above.length}` }, c.name)) },
      { label: t("categories.position"), kind: "number", cell: (c) => String(c.position) },
      {
        label: t("common.actions"),
        kind: "actions",
        cell: (c) => [
          c.above.length < levels - 1 && drawButton(t("categories.add_under"), () => edit({ parent_id: c.id }), { kind: "text", name: "add-under" }),
          drawLink(withQuery("/products", { category: c.name }), t("products.title")),
          drawButton(t("common.edit"), () => edit(c), { kind: "text", name: "edit" }),
          drawButton(t("common.delete"), () => remove(c), { kind: "danger", name: "delete" }),
        ],
      },
    ];
    function show() {
      const found = categories.filter((c) => c.name.toLowerCase().includes(search.value.trim().toLowerCase()));
      fill(body, found.length > 0 ? drawTable(columns, found) : drawEmpty(t(search.value ? "list.no_match" : "list.empty")));
    }
    show();
    fill(root,
      drawHeading({ title: t("categories.title"), about: t("categories.about") }, drawButton(t("categories.add"), () => edit({}), { kind: "main", name: "add" })),
      make("section", { className: "card list" }, make("div", { className: "filters" }, make("div", { className: "field search" }, search)), body));
  },
};
