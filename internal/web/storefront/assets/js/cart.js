// The cart's calls, and its count in the navigation. The browser remembers the
// count, so that a crowd on a sale's pages asks the shop nothing about carts.

import { api } from "./lib/api.js";
import { parts, say } from "./lib/dom.js";
import { t } from "./lib/text.js";

/**
 * @typedef {object} Item
 * @property {string} sku_id
 * @property {string} product_id
 * @property {string} title
 * @property {Record<string, string>} [options]
 * @property {string} [picture]
 * @property {number} price
 * @property {number} quantity
 * @property {number} available
 * @property {boolean} selected
 * @property {"delisted" | "out_of_stock"} [problem]
 */
/** @typedef {{items: Item[], units: number, total: number}} Cart */

export const maxQuantity = 9999;
const countKey = "cart_units";
const unknown = "?";

export function showCartCount() {
  const units = localStorage.getItem(countKey);
  // Should this fail, the next page asks again.
  if (units === unknown) callCart("GET", "").catch(() => {});
  for (const badge of parts(".cart-count")) say(badge, Number(units) > 99 ? "99+" : String(Number(units) || ""));
}

/** Has the next page ask for the count. */
export const forgetCartCount = () => localStorage.setItem(countKey, unknown);

/**
 * Calls a route under /cart.
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 * @returns {Promise<Cart>}
 */
export async function callCart(method, path, body) {
  const cart = await api(method, `/cart${path}`, body);
  localStorage.setItem(countKey, String(cart.units));
  showCartCount();
  return cart;
}

/** @param {Item} item */
export const variantOf = (item) => Object.values(item.options ?? {}).join(" · ");

/**
 * Why a line cannot be bought.
 * @param {Item} item
 */
export function problemOf(item) {
  if (item.problem === "delisted") return t("cart.delisted");
  return item.available > 0 ? t("cart.short", { Count: item.available }) : t("product.none_left");
}
