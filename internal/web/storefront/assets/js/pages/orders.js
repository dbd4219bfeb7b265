import { load, onPress } from "../lib/actions.js";
import { read } from "../lib/api.js";
import { find, make, part } from "../lib/dom.js";
import { link, moment, t, yuan } from "../lib/text.js";
import { drawGoods, drawStatus } from "../orders.js";

const list = part("#orders");
const more = find("#more", HTMLButtonElement);
let cursor = "";

/** @param {import("../orders.js").Order} order */
function drawOrder(order) {
  const unpaid = order.status === "unpaid";
  const head = make("div", { className: "row" }, make("span", { className: "muted" }, moment(order.created_at)), drawStatus(order));
  const foot = make(
    "div",
    { className: "row" },
    make("strong", {}, `${t("order.total")} ${yuan(order.total)}`),
    make("span", { className: unpaid ? "button small" : "button small quiet" }, t(unpaid ? "order.pay" : "order.details")),
  );
  return make("li", {}, make("a", { className: "card stack", href: link(`/orders/${order.id}`) }, head, drawGoods(order), foot));
}

async function addPage() {
  const { items, next } = await read(`/orders?limit=20${cursor && `&cursor=${cursor}`}`);
  list.append(...items.map(drawOrder));
  cursor = next;
  more.hidden = !next;
  part(".empty").hidden = list.childElementCount > 0;
}

onPress(more, addPage);
load(addPage);
