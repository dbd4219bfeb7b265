// Why a buyer won or lost, on a page of its own and under the live view.

import { block } from "../block.js";
import { onSubmit } from "../lib/actions.js";
import { fill, make } from "../lib/dom.js";
import { hasMessage, t } from "../lib/text.js";
import { admin, withQuery } from "../ui/admin.js";
import { toast } from "../ui/dialog.js";
import { count, drawTime } from "../ui/format.js";
import { drawTable } from "../ui/list.js";
import { drawActions, drawBadge, drawButton, drawEmpty, drawLink, drawPair } from "../ui/parts.js";
import { lasting, nameOfRefusal } from "./crowd.js";

/** @typedef {{at: string, title: string, after_start_ms: number, outcome: string, stage: string, code: string, times: number, order_id?: string, status?: string, reason?: string}} Attempt */
/** @typedef {{id: string, email?: string, blocked: boolean, attempts: Attempt[]}} Buyer */

/** @param {Attempt} attempt */
function drawWhy({ code, order_id: order, status, reason }) {
  if (order) return drawPair(t(`live_why_order.${status === "cancelled" ? reason : status === "unpaid" ? status : "paid"}`), drawLink(`/orders/${order}`, order));
  return hasMessage(`live_why.${code}`) ? t(`live_why.${code}`) : "";
}

/** @type {import("../ui/list.js").Column<Attempt>[]} */
const columns = [
  {
    label: t("common.time"),
    cell: ({ at, after_start_ms: after }) => drawPair(drawTime(at, true), t(after < 0 ? "lookup.before_start" : "lookup.after_start", { Time: lasting(Math.abs(after)) })),
  },
  { label: t("live.offer"), cell: (a) => a.title },
  {
    label: t("lookup.outcome"),
    cell: (a) => (a.outcome === "won" ? drawBadge(t("funnel.won"), "good")
      : drawPair(drawBadge(nameOfRefusal(a.code), "warn"), `${t(`live_stage.${a.stage}`)}${a.times > 1 ? ` × ${count(a.times)}` : ""}`)),
  },
  { label: t("lookup.why"), cell: drawWhy },
];

/** @param {string} [first] What to look up at once. */
export function drawLookup(first = "") {
  const input = make("input", { type: "search", name: "q", required: true, value: first, maxLength: 254, autocomplete: "off", placeholder: t("lookup.prompt"), ariaLabel: t("lookup.prompt") });
  const form = make("form", { className: "ask", role: "search" },
    make("div", { className: "field" }, input), make("button", { type: "submit", className: "button" }, t("lookup.find")), make("p", { className: "alert", role: "alert" }));
  const results = make("div", { className: "stack", id: "found" });

  /** @param {Buyer} buyer */
  async function shutOut({ id, email }) {
    if (!(await block(id, email ?? id))) return;
    toast(t("lookup.blocked"));
    await find();
  }

  /** @param {Buyer} buyer */
  const drawBuyer = (buyer) =>
    make("div", { className: "stack" },
      make("div", { className: "row" },
        drawPair(make("b", {}, buyer.email ?? t("lookup.no_email")), buyer.id),
        drawActions(buyer.blocked ? drawBadge(t("lookup.blocked"), "bad") : drawButton(t("buyers.block"), () => shutOut(buyer), { name: "block" }))),
      buyer.attempts.length > 0 ? drawTable(columns, buyer.attempts) : make("p", { className: "muted" }, t("lookup.no_attempts")));

  async function find() {
    /** @type {{buyers: Buyer[], unanswered: number}} */
    const { buyers, unanswered } = await admin("GET", withQuery("/lookup", { q: input.value }));
    fill(results,
      unanswered > 0 && make("p", { className: "alert" }, t("lookup.unanswered", { Count: unanswered })),
      ...buyers.map(drawBuyer),
      buyers.length === 0 ? drawEmpty(t("lookup.nobody")) : make("small", {}, t("lookup.kept")));
  }
  onSubmit(form, find);
  return { element: make("div", { className: "stack", id: "lookup" }, form, results), find };
}
