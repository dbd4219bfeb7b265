// A search result's card.

import { make } from "./lib/dom.js";
import { drawPicture, productLink } from "./lib/parts.js";
import { price, t } from "./lib/text.js";

/** @typedef {{sku_id: string, product_id: string, highlight: {text: string, match?: boolean}[], picture?: string, brand?: string, price: number, in_stock: boolean, units_sold: number}} Hit */

/** @param {Hit} hit */
export function drawHit(hit) {
  const name = make("h2", {}, ...hit.highlight.map(({ text, match }) => (match ? make("mark", {}, text) : text)));
  const note = hit.in_stock ? hit.units_sold > 0 && t("product.sold", { Count: hit.units_sold }) : t("product.none_left");
  const foot = make("p", { className: "row" }, make("span", { className: "price" }, price(hit.price)), make("small", { className: "muted" }, note));
  const about = make("div", { className: "about" }, name, make("small", { className: "muted" }, hit.brand), foot);
  return make("li", {}, make("a", { className: hit.in_stock ? "card hit" : "card hit gone", href: productLink(hit) }, drawPicture(hit.picture), about));
}
