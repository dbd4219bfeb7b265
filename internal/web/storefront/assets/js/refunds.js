// An order's refund requests, and the dialog that makes one.

import { confirmed, onPress, onSubmit } from "./lib/actions.js";
import { Problem, api } from "./lib/api.js";
import { fill, find, make, part, say } from "./lib/dom.js";
import { drawStepper } from "./lib/parts.js";
import { moment, t, yuan } from "./lib/text.js";

/** @typedef {import("./orders.js").Order} Order */
/** @typedef {{id: string, status: string, lines: {sku_id: string, quantity: number}[], amount: number, points: number, reason?: string, answer?: string, created_at: string}} Request */

/**
 * @param {string} path The order's, in the API.
 * @param {() => Promise<void>} refresh Reads and draws the order again.
 */
export function refundPanel(path, refresh) {
  const dialog = find("#refund-dialog", HTMLDialogElement);
  const form = find("form", HTMLFormElement, dialog);
  /** @type {Order} */
  let order;
  /** @type {Map<string, number>} */
  const units = new Map();

  /** @param {Request} request */
  function drawRequest(request) {
    const titleOf = (/** @type {string} */ sku) => order.lines.find((line) => line.sku_id === sku)?.title;
    const withdraw = onPress(make("button", { className: "button quiet small withdraw" }, t("request.withdraw")), async () => {
      if (await confirmed(t("request.confirm_withdraw"))) await api("POST", `/refund-requests/${request.id}/withdraw`).finally(refresh);
    });
    const worth = request.points > 0 ? t("request.with_points", { Amount: yuan(request.amount), Count: request.points }) : yuan(request.amount);
    return make(
      "li",
      { className: "request" },
      make("p", { className: "row" }, make("strong", {}, worth), make("span", { className: `badge ${request.status}` }, t(`request.${request.status}`))),
      ...request.lines.map((line) => make("p", {}, `${titleOf(line.sku_id)} × ${line.quantity}`)),
      request.reason && make("p", { className: "muted" }, t("request.reason", { Text: request.reason })),
      request.answer && make("p", { className: "muted" }, t("request.answer", { Text: request.answer })),
      make("p", { className: "row muted" }, moment(request.created_at), request.status === "requested" && withdraw),
    );
  }

  /** @param {import("./orders.js").Line} line */
  function drawUnits(line) {
    const left = line.quantity - line.refunded_quantity;
    units.set(line.sku_id, left);
    const stepper = drawStepper({ id: `refund-${line.sku_id}`, value: left, min: 0, max: left }, (count) => units.set(line.sku_id, count));
    return left > 0 && make("li", { className: "row" }, make("span", {}, line.title), stepper);
  }

  part("#ask-refund").addEventListener("click", () => {
    form.reset();
    fill(part("ul", form), ...order.lines.map(drawUnits));
    say(part("[role=alert]", form), "");
    dialog.showModal();
  });
  part(".dismiss", dialog).addEventListener("click", () => dialog.close());
  onSubmit(form, async ({ reason }) => {
    const lines = [...units].filter(([, quantity]) => quantity > 0).map(([sku, quantity]) => ({ sku_id: sku, quantity }));
    if (lines.length === 0) throw new Problem(422, { code: "nothing_to_refund" });
    await api("POST", `${path}/refund-requests`, { lines, reason });
    await refresh();
    dialog.close();
    part("#requests").scrollIntoView({ block: "nearest" });
  });

  return {
    /** @param {Order} latest */
    draw(latest) {
      order = latest;
      const requests = order.refund_requests ?? [];
      fill(part("#requests ul"), ...requests.map(drawRequest).reverse());
      part("#requests").hidden = requests.length === 0;
      part("#after-sale").hidden = !order.refundable || requests.some((request) => request.status === "requested");
    },
  };
}
