import { load } from "../lib/actions.js";
import { make, part } from "../lib/dom.js";
import { fillList } from "../lib/lists.js";
import { link, moment, t, yuan } from "../lib/text.js";
import { drawGoods, drawStatus } from "../orders.js";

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

load(() => fillList(part("#orders"), "/orders", drawOrder));
