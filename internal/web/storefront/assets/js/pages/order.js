import { addressEditor, drawAddressChoices, drawPlace, readAddresses, samePlace } from "../addresses.js";
import { confirmed, load, onPress } from "../lib/actions.js";
import { api, read, sleep, watch } from "../lib/api.js";
import { drawCountdown, everyTick } from "../lib/clock.js";
import { fill, find, make, part, parts, say } from "../lib/dom.js";
import { drawFact } from "../lib/parts.js";
import { hasMessage, moment, t, yuan } from "../lib/text.js";
import { drawBreakdown, drawGoods } from "../orders.js";
import { refundPanel } from "../refunds.js";

const refreshMs = 5000;
const path = `/orders/${location.pathname.split("/").findLast(Boolean)}`;

/** @type {import("../orders.js").Order} */
let order;

const refunds = refundPanel(path, async () => draw(await read(path)));

function drawShipments() {
  const shipments = (order.shipments ?? []).map((shipment) => {
    const contents = order.lines.filter((line) => line.merchant_id === shipment.merchant_id).map((line) => line.title);
    return make(
      "li",
      { className: "place" },
      make("strong", {}, `${shipment.carrier} `, make("code", {}, shipment.tracking_number)),
      contents.length < order.lines.length && make("span", {}, contents.join(" · ")),
      make("span", {}, t("shipment.sent", { Time: moment(shipment.created_at) })),
    );
  });
  fill(part("#shipments ul"), ...shipments);
  part("#shipments").hidden = shipments.length === 0;
  part("#receive").hidden = order.status !== "shipped";
}

/** @param {import("../orders.js").Order} latest */
function draw(latest) {
  if (JSON.stringify(latest) === JSON.stringify(order)) return;
  order = latest;
  // Past its deadline, an order stays unpaid only while the provider is asked, and takes no new payment.
  const overdue = order.status === "unpaid" && Boolean(order.reason);
  const unpaid = order.status === "unpaid" && !overdue;
  part("#order").dataset.status = order.status;
  say(part("#status"), t(`status.${order.status}`));
  const note = overdue ? "note.overdue" : `note.${order.reason ?? order.status}`;
  say(part("#note"), hasMessage(note) ? t(note) : "");
  for (const element of parts(".while-unpaid")) element.hidden = !unpaid;
  part("#delivery").hidden = !unpaid && !order.address;
  fill(part("#place"), !unpaid && order.address && drawPlace(order.address));
  fill(part("#goods"), drawGoods(order, true));
  fill(part("#breakdown"), ...drawBreakdown(order));
  drawShipments();
  refunds.draw(order);
  say(part("#total"), yuan(order.total));
  const sentBack = (order.refunds ?? []).map((refund) =>
    drawFact(t(hasMessage(`refund.${refund.reason}`) ? `refund.${refund.reason}` : "refund.plain"), t(refund.made_at ? "refund.made" : "refund.owed", { Amount: yuan(refund.amount) })),
  );
  fill(
    part("#facts"),
    drawFact(t("order.number"), order.id),
    drawFact(t("order.created"), moment(order.created_at)),
    unpaid && drawFact(t("order.due"), moment(order.due_at)),
    drawFact(t("order.paid"), order.paid_at && moment(order.paid_at)),
    order.status === "shipped" && drawFact(t("shipment.due"), moment(order.due_at)),
    Boolean(order.paid_at) && order.points_earned > 0 && drawFact(t("sum.earned"), String(order.points_earned)),
    ...sentBack,
  );
}

/** @param {string} [chosen] */
async function drawChoices(chosen) {
  const addresses = await readAddresses();
  chosen ??= (addresses.find((address) => samePlace(address, order.address)) ?? addresses[0])?.id;
  fill(part("#choices"), ...drawAddressChoices(addresses, chosen));
}

const edit = addressEditor((saved) => drawChoices(saved.id));
part("#add-address").addEventListener("click", () => edit());

for (const button of parts("[data-provider]")) {
  onPress(/** @type {HTMLButtonElement} */ (button), async () => {
    const chosen = document.querySelector("#choices :checked");
    if (!(chosen instanceof HTMLInputElement)) {
      edit();
      return;
    }
    await api("PUT", `${path}/address`, { address_id: chosen.value });
    location.assign((await api("POST", `${path}/payments`, { provider: button.dataset.provider })).url);
  });
}

onPress(find("#cancel", HTMLButtonElement), async () => {
  if (await confirmed(t("order.confirm_cancel"))) draw(await api("POST", `${path}/cancel`));
});

onPress(find("#receive", HTMLButtonElement), async () => {
  if (await confirmed(t("shipment.confirm"))) draw(await api("POST", `${path}/receive`));
});

/** Whether the order may change without the buyer doing anything here. */
const unsettled = () =>
  order.status === "unpaid" ||
  (order.refunds ?? []).some((refund) => !refund.made_at) ||
  (order.refund_requests ?? []).some((request) => request.status === "requested");

async function follow() {
  await sleep(refreshMs);
  watch(refreshMs, async () => {
    if (unsettled()) draw(await api("GET", path));
  });
}

/** Alipay sends the browser back with the payment's id. That proves nothing, so the shop asks Alipay. */
async function checkReturn() {
  const payment = new URLSearchParams(location.search).get("out_trade_no") ?? "";
  if (!/^\d+$/.test(payment)) return;
  history.replaceState(null, "", location.pathname);
  if (order.paid_at) return;
  if (order.status === "unpaid") say(part("#note"), t("note.returned"));
  // If this fails, the notification or the deadline settles the payment, and the page follows.
  const checked = await api("POST", `/payments/${payment}/check`).catch(() => undefined);
  if (checked?.id === order.id) draw(checked);
}

load(async () => {
  draw(await read(path));
  checkReturn();
  if (order.status === "unpaid") {
    everyTick(() => drawCountdown(part("#countdown"), Date.parse(order.due_at)));
    await drawChoices();
  }
  follow();
});
