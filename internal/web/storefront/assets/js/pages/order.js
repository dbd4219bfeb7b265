import { addressEditor, drawPlace, readAddresses, samePlace } from "../addresses.js";
import { confirmed, load, onPress } from "../lib/actions.js";
import { api, read, sleep, watch } from "../lib/api.js";
import { drawCountdown, everyTick } from "../lib/clock.js";
import { fill, find, make, part, parts, say } from "../lib/dom.js";
import { hasMessage, moment, t, yuan } from "../lib/text.js";
import { drawGoods } from "../orders.js";

const refreshMs = 5000;
const path = `/orders/${location.pathname.split("/").findLast(Boolean)}`;

/** @type {import("../orders.js").Order} */
let order;

/**
 * @param {string} label
 * @param {string | undefined} value
 * @returns {import("../lib/dom.js").Child}
 */
const fact = (label, value) => (value === undefined ? undefined : make("div", {}, make("dt", {}, label), make("dd", {}, value)));

/** @param {import("../orders.js").Order} latest */
function draw(latest) {
  order = latest;
  const unpaid = order.status === "unpaid";
  part("#order").dataset.status = order.status;
  say(part("#status"), t(`status.${order.status}`));
  const note = `note.${order.reason ?? order.status}`;
  say(part("#note"), hasMessage(note) ? t(note) : "");
  for (const element of parts(".while-unpaid")) element.hidden = !unpaid;
  part("#delivery").hidden = !unpaid && !order.address;
  fill(part("#place"), !unpaid && order.address && drawPlace(order.address));
  fill(part("#goods"), drawGoods(order));
  say(part("#total"), yuan(order.total));
  const refunds = (order.refunds ?? []).map((refund) =>
    fact(t(hasMessage(`refund.${refund.reason}`) ? `refund.${refund.reason}` : "refund.plain"), t(refund.made_at ? "refund.made" : "refund.owed", { Amount: yuan(refund.amount) })),
  );
  fill(
    part("#facts"),
    fact(t("order.number"), order.id),
    fact(t("order.created"), moment(order.created_at)),
    unpaid && fact(t("order.due"), moment(order.due_at)),
    fact(t("order.paid"), order.paid_at && moment(order.paid_at)),
    ...refunds,
  );
}

/** @param {string} [chosen] */
async function drawChoices(chosen) {
  const addresses = await readAddresses();
  chosen ??= (addresses.find((address) => samePlace(address, order.address)) ?? addresses[0])?.id;
  const choices = addresses.map(({ id, ...place }) =>
    make("label", { className: "choice" }, make("input", { type: "radio", name: "address", value: id, checked: id === chosen }), drawPlace(place)),
  );
  fill(part("#choices"), ...choices);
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

/** Whether the order may change without the buyer doing anything here. */
const unsettled = () => order.status === "unpaid" || (order.refunds ?? []).some((refund) => !refund.made_at);

async function follow() {
  await sleep(refreshMs);
  watch(refreshMs, async () => {
    draw(await api("GET", path));
    return unsettled();
  });
}

load(async () => {
  draw(await read(path));
  if (order.status === "unpaid") {
    everyTick(() => drawCountdown(part("#countdown"), Date.parse(order.due_at)));
    await drawChoices();
  }
  if (unsettled()) follow();
});
