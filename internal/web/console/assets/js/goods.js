// What the pages of products, stock and orders share.

import { api, read } from "./lib/api.js";
import { make } from "./lib/dom.js";
import { drawPicture } from "./lib/parts.js";
import { t } from "./lib/text.js";
import { numberField, selectField } from "./ui/fields.js";
import { drawPair } from "./ui/parts.js";

/** @typedef {import("./lib/dom.js").Child} Child */
/** @typedef {Record<string, string>} Attributes */
/** @typedef {{id: string, code: string, price: number, options?: Attributes, picture?: string, listed: boolean, available: number, held: number, units_sold: number}} SKU */
/** @typedef {{id: string, merchant_id: string, title: string, brand?: string, category?: string, description?: string, specs?: Attributes, pictures?: string[], listed: boolean, skus: SKU[]}} Product */
/** @typedef {{id: string, name: string, parent_id?: string, position: number, children: Branch[]}} Branch */
/** @typedef {Branch & {above: Branch[]}} Category */

/**
 * Draws a picture, in its small size if it is an upload.
 * @param {string | undefined} url
 */
export const drawThumbnail = (url) => drawPicture(url?.replace(/^(\/pictures\/\w+)-\d+\./, "$1-240."));

/**
 * @param {string | undefined} picture
 * @param {Child} main
 * @param {Child} minor
 */
export const drawGoods = (picture, main, minor) => make("div", { className: "goods-cell" }, drawThumbnail(picture), drawPair(main, minor));

/** @param {Product} product */
export const coverOf = (product) => product.pictures?.[0] ?? product.skus.find((sku) => sku.picture)?.picture;

/** @param {SKU} sku */
export const variantOf = (sku) => Object.values(sku.options ?? {}).join(" / ");

/** Reads the category tree, each category before those under it. */
export async function readCategories() {
  /** @type {(branches: Branch[], above: Branch[]) => Category[]} */
  const walk = (branches, above) => branches.flatMap((branch) => [{ ...branch, above }, ...walk(branch.children, [...above, branch])]);
  return walk((await read("/categories")).items, []);
}

/** @param {Category} category */
export const pathOf = (category) => [...category.above, category].map(({ name }) => name).join(" › ");

/**
 * @param {Category[]} categories
 * @returns {[string, string][]}
 */
export const categoryChoices = (categories) => categories.map((category) => [category.name, pathOf(category)]);

/**
 * A filter by merchant, for those who see several.
 * @param {Map<string, string>} merchants
 */
export const merchantFilter = (merchants) => merchants.size > 1 && selectField("merchant_id", t("common.merchant"), [...merchants], { optional: true });

export const lowStockFilter = () => numberField("max_available", t("stock.at_most"), { optional: true, min: 0 });

/**
 * Has a text field offer some values as it is typed into.
 * @template {{name: string, element: HTMLElement, control: HTMLElement}} F
 * @param {F} field
 * @param {(typed: string) => string[] | Promise<string[]>} find
 */
export function suggesting(field, find) {
  const list = make("datalist", { id: `${field.name}-suggestions` });
  const { control } = field;
  const offer = async () => list.replaceChildren(...(await find("value" in control ? String(control.value) : "")).map((text) => new Option(text)));
  control.setAttribute("list", list.id);
  for (const event of ["focus", "input"]) control.addEventListener(event, offer);
  field.element.append(list);
  return field;
}

/**
 * The brands that go with what was typed. Typing works without them, so a failure gives none.
 * @param {string} typed
 * @returns {Promise<string[]>}
 */
export const findBrands = (typed) =>
  api("GET", `/brands?limit=20&q=${encodeURIComponent(typed)}`).then(({ items }) => items.map((/** @type {{name: string}} */ brand) => brand.name), () => []);
