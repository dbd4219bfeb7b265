import { drawHit } from "../hits.js";
import { api } from "../lib/api.js";
import { fill, part } from "../lib/dom.js";

/** @param {{items: import("../hits.js").Hit[]}} results */
function draw({ items }) {
  const byProduct = items.filter((hit, i) => items.findIndex((each) => each.product_id === hit.product_id) === i);
  fill(part(".hits"), ...byProduct.slice(0, 12).map(drawHit));
  part("#popular").hidden = items.length === 0;
}

// The categories are of use without this.
api("GET", "/search?sort=sales&in_stock=true&limit=48").then(draw, () => {});
