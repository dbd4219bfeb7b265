// Small things that several pages draw.

import { find, make, part, parts } from "./dom.js";
import { link, t } from "./text.js";

/** @typedef {import("./dom.js").Child} Child */

/** @param {{product_id: string, sku_id: string}} item */
export const productLink = (item) => link(`/products/${item.product_id}?sku=${item.sku_id}`);

/**
 * A picture stands beside its title, so it has no text of its own.
 * @param {string | undefined} src
 */
export const drawPicture = (src) => (src ? make("img", { className: "picture", loading: "lazy", alt: "", src }) : make("div", { className: "picture" }));

/**
 * A line of a cart or an order.
 * @param {string | undefined} picture
 * @param {Child[]} about
 */
export const drawLine = (picture, ...about) => make("li", { className: "goods" }, drawPicture(picture), make("div", { className: "about" }, ...about));

/**
 * @param {string} label
 * @param {string | undefined} value
 * @returns {Child}
 */
export const drawFact = (label, value) => (value === undefined ? undefined : make("div", {}, make("dt", {}, label), make("dd", {}, value)));

/**
 * One of a group of radio buttons.
 * @param {string} name
 * @param {string} value
 * @param {boolean} checked
 * @param {Child} label
 */
export const drawChoice = (name, value, checked, label) =>
  make("label", { className: "choice" }, make("input", { type: "radio", id: `${name}-${value}`, name, value, checked }), label);

/**
 * A whole number between − and +. What is typed out of range is brought into it.
 * @param {{id: string, value: number, min: number, max: number}} range
 * @param {(value: number) => void} onChange
 */
export function drawStepper({ id, value, min, max }, onChange) {
  const input = make("input", { id, type: "number", inputMode: "numeric", ariaLabel: t("stepper.label"), onchange: () => change(input.valueAsNumber) });
  const less = make("button", { id: `${id}-less`, type: "button", className: "less", ariaLabel: t("stepper.less"), onclick: () => change(value - 1) }, "−");
  const more = make("button", { id: `${id}-more`, type: "button", className: "plus", ariaLabel: t("stepper.more"), onclick: () => change(value + 1) }, "+");
  function draw() {
    input.value = String(value);
    less.disabled = value <= min;
    more.disabled = value >= max;
  }
  /** @param {number} wanted */
  function change(wanted) {
    const before = value;
    if (!Number.isNaN(wanted)) value = Math.max(min, Math.min(max, Math.trunc(wanted)));
    draw();
    if (value !== before) onChange(value);
  }
  draw();
  return make("span", { className: "stepper" }, less, input, more);
}

/** @param {string | undefined} src */
export function showPicture(src) {
  const shown = part(".gallery > .picture");
  if (shown.getAttribute("src") !== src) shown.replaceWith(drawPicture(src));
}

export function startGallery() {
  for (const thumbnail of parts(".thumbnails button")) {
    thumbnail.addEventListener("click", () => showPicture(find("img", HTMLImageElement, thumbnail).src));
  }
}
