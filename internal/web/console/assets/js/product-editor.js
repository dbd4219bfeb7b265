// The form that adds a product or changes one.

import { categoryChoices, findBrands, suggesting } from "./goods.js";
import { Problem } from "./lib/api.js";
import { fill, make } from "./lib/dom.js";
import { link, t } from "./lib/text.js";
import { galleryField, specsField } from "./product-fields.js";
import { admin, adminRead } from "./ui/admin.js";
import { toast } from "./ui/dialog.js";
import { checkField, selectField, textField } from "./ui/fields.js";
import { drawForm, valuesOf } from "./ui/form.js";
import { drawCard, drawHeading } from "./ui/parts.js";
import { variantsField } from "./variants.js";

/** @typedef {import("./goods.js").Product} Product */

/**
 * The members of now that differ from before. Sending only those leaves alone what someone else has changed meanwhile.
 * @param {Record<string, any>} before
 * @param {Record<string, any>} now
 */
const changesOf = (before, now) => Object.fromEntries(Object.entries(now).filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name])));

/**
 * The body of the PATCH that takes a form from one state to another.
 * @param {Record<string, any>} before
 * @param {Record<string, any>} now
 */
function patchOf(before, { skus, ...product }) {
  /** @type {Record<string, any>[]} */
  const rows = skus;
  const saved = new Map(before.skus.map((/** @type {{id: string}} */ sku) => [sku.id, sku]));
  const edits = rows.filter((sku) => sku.id).map((sku) => ({ id: sku.id, ...changesOf(saved.get(sku.id), sku) }));
  return { ...changesOf(before, product), skus: edits.filter((edit) => Object.keys(edit).length > 1), new_skus: rows.filter((sku) => !sku.id) };
}

/**
 * @param {HTMLElement} root
 * @param {string} id Or "new".
 * @param {Map<string, string>} merchants
 * @param {import("./goods.js").Category[]} categories
 */
export async function drawEditor(root, id, merchants, categories) {
  /** @param {Product} [product] */
  function draw(product) {
    const variants = variantsField(product?.skus ?? []);
    const category = selectField("category", t("products.category"), categoryChoices(categories), { value: product?.category, optional: true, none: "—", half: true });
    const fields = [
      textField("title", t("editor.title"), { value: product?.title, max: 200 }),
      { ...category, value: () => category.value() ?? "" },
      suggesting(textField("brand", t("products.brand"), { value: product?.brand, optional: true, max: 100, half: true }), findBrands),
      merchants.size > 1 && selectField("merchant_id", t("common.merchant"), [...merchants], { value: product?.merchant_id, half: true }),
      checkField("listed", t("editor.listed"), { value: product?.listed ?? true }),
      galleryField(product?.pictures ?? []),
      variants,
      textField("description", t("editor.details"), { value: product?.description, optional: true, lines: 5, max: 20000 }),
      specsField(product?.specs ?? {}),
    ].filter((field) => field !== false);
    const before = valuesOf(fields);

    /** @param {Record<string, any>} values */
    async function submit(values) {
      try {
        /** @type {Product} */
        const saved = await (product ? admin("PATCH", `/products/${product.id}`, patchOf(before, values)) : admin("POST", "/products", values));
        history.replaceState(null, "", link(`/products/${saved.id}`));
        draw(saved);
        toast();
      } catch (error) {
        if (error instanceof Problem) variants.explain(error);
        throw error;
      }
    }
    window.onbeforeunload = (event) => {
      if (Object.keys(changesOf(before, valuesOf(fields))).length > 0) event.preventDefault();
    };
    const view = product?.listed && make("a", { className: "button quiet", href: `/${document.documentElement.dataset.language}/products/${product.id}`, target: "_blank" }, t("editor.view"));
    const form = drawForm({ fields, submit });
    form.classList.add("product-form");
    fill(root, drawHeading({ title: product?.title ?? t("products.add"), back: { path: "/products", label: t("products.title") } }, view), drawCard("", form));
  }
  draw(id === "new" ? undefined : await adminRead(`/products/${id}`));
}
