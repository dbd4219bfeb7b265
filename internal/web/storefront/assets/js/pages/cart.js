import { callCart, maxQuantity, problemOf, variantOf } from "../cart.js";
import { load, report } from "../lib/actions.js";
import { persist } from "../lib/api.js";
import { find, make, part, refill, say } from "../lib/dom.js";
import { drawLine, drawStepper, productLink } from "../lib/parts.js";
import { link, price, t, yuan } from "../lib/text.js";

const all = find("#select-all", HTMLInputElement);
const checkOut = find("#check-out", HTMLButtonElement);

/** @type {import("../cart.js").Cart} */
let cart;
let changes = Promise.resolve();

/**
 * Sends changes one after another, and draws the cart once the last is answered.
 * @param {string} path
 * @param {object} body
 */
function change(path, body) {
  say(part("#alert"), "");
  const mine = changes.then(async () => {
    try {
      cart = await callCart("PUT", path, body);
    } catch (error) {
      report(error);
    }
    if (changes === mine) draw();
  });
  changes = mine;
}

/** @param {import("../cart.js").Item} item */
function drawItem(item) {
  const { sku_id: sku } = item;
  let { quantity } = item;
  const put = (/** @type {object} */ more = {}) => change(`/items/${sku}`, { quantity, ...more });
  const tick = make("input", { id: `select-${sku}`, type: "checkbox", checked: item.selected, ariaLabel: t("cart.select", { Text: item.title }) });
  tick.addEventListener("change", () => put({ selected: tick.checked }));
  const max = item.problem === "delisted" ? quantity : Math.min(item.available, maxQuantity);
  const stepper = drawStepper({ id: `units-${sku}`, value: quantity, min: 1, max }, (count) => {
    quantity = count;
    put();
  });
  const remove = make("button", { className: "plain remove", onclick: () => put({ quantity: 0 }) }, t("cart.remove"));
  const line = drawLine(
    item.picture,
    make("a", { href: productLink(item) }, item.title),
    make("div", { className: "row" }, make("small", { className: "muted" }, variantOf(item)), remove),
    item.problem && make("span", { className: "flag" }, problemOf(item)),
    make("div", { className: "row" }, make("span", { className: "price" }, price(item.price)), stepper),
  );
  line.classList.add("card", "cart-line");
  line.classList.toggle("gone", item.problem === "delisted" || item.available === 0);
  line.prepend(make("label", { className: "tick" }, tick));
  return line;
}

function draw() {
  const selected = cart.items.filter((item) => item.selected);
  const blocked = selected.some((item) => item.problem);
  refill(part("#lines"), ...cart.items.map(drawItem));
  part("#summary").hidden = cart.items.length === 0;
  part(".empty").hidden = cart.items.length > 0;
  all.checked = selected.length === cart.items.length;
  say(part("#total"), yuan(cart.total));
  say(part("#obstacle"), blocked ? t("cart.blocked") : "");
  say(checkOut, t("cart.check_out", { Count: selected.reduce((units, item) => units + item.quantity, 0) }));
  checkOut.disabled = blocked || selected.length === 0;
}

all.addEventListener("change", () => change("/selection", { selected: all.checked }));
checkOut.addEventListener("click", () => changes.then(() => location.assign(link("/checkout"))));

load(async () => {
  cart = await persist(() => callCart("GET", ""));
  draw();
});
