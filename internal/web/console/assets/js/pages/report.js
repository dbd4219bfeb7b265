import { fill, make } from "../lib/dom.js";
import { link, t } from "../lib/text.js";
import { drawFigures, drawLines, drawShares } from "../live/charts.js";
import { drawFunnel, drawRefusals, drawUnits, lasting, percent } from "../live/crowd.js";
import { eachSecond } from "../live/poll.js";
import { admin, adminRead } from "../ui/admin.js";
import { count, drawSpan, drawTime, money } from "../ui/format.js";
import { drawTable } from "../ui/list.js";
import { drawBadge, drawButton, drawCard, drawFacts, drawHeading } from "../ui/parts.js";

/** @typedef {Record<"orders" | "unpaid" | "paid" | "lapsed" | "cancelled" | "revenue" | "refunded", number> & {sold_out_after_ms: number | null}} Result */
/** @typedef {Result & {title: string, quota: number, sold: number}} OfferResult */
/** @typedef {{pending: boolean, checked_at?: string, balanced: boolean | null, failed: string[]}} Verdict */

/** @param {Result} result */
const soldOutAfter = ({ sold_out_after_ms: ms }) => (ms === null ? t("report.not_sold_out") : lasting(ms));

/** @type {import("../ui/list.js").Column<OfferResult>[]} */
const columns = [
  { label: t("live.offer"), cell: (o) => o.title },
  { label: t("live_units.quota"), kind: "number", cell: (o) => count(o.quota) },
  { label: t("report.sold_out_after"), kind: "number", cell: soldOutAfter },
  { label: t("report.orders"), kind: "number", cell: (o) => count(o.orders) },
  { label: t("report.lapsed"), kind: "number", cell: (o) => count(o.lapsed) },
  { label: t("live_units.sold"), kind: "number", cell: (o) => count(o.sold) },
  { label: t("report.revenue"), kind: "number", cell: (o) => money(o.revenue) },
];

/** @param {{after_ms: number, taken: number, sold: number}[]} steps */
function drawCurve(steps) {
  if (steps.length === 0) return make("p", { className: "muted" }, t("report.no_orders"));
  const points = [{ after_ms: 0, taken: 0, sold: 0 }, ...steps];
  const marks = [0, 0.25, 0.5, 0.75, 1].map((share) => lasting(points[Math.round(share * steps.length)].after_ms));
  return drawLines([
    { label: t("report.taken"), colour: "amber", values: points.map((p) => p.taken) },
    { label: t("live_units.sold"), colour: "green", values: points.map((p) => p.sold) },
  ], { marks });
}

/**
 * @param {string} id
 * @param {Verdict} first
 */
function drawAudit(id, first) {
  const shown = make("div", { className: "stack", id: "verdict", role: "status" });
  /** @param {Verdict} verdict */
  function show({ pending, balanced, checked_at: at, failed }) {
    again.hidden = pending;
    if (pending) fill(shown, make("p", {}, drawBadge(t("report.auditing"), "info")));
    else if (balanced === null) fill(shown, make("p", { className: "muted" }, t("report.not_audited")));
    else {
      fill(shown, make("p", {}, balanced ? drawBadge(t("report.balanced"), "good") : drawBadge(t("report.unbalanced"), "bad"), " ", drawTime(at, true)),
        !balanced && make("p", { className: "alert" }, t("report.failed", { Checks: failed.join(", ") })));
    }
    return pending;
  }
  const follow = (/** @type {Verdict} */ verdict) => void (show(verdict) && eachSecond(() => `/sales/${id}/audit`, show));
  const again = drawButton(t("report.audit_now"), async () => follow(await admin("POST", `/sales/${id}/audit`)), { name: "audit" });
  follow(first);
  return drawCard(t("report.audit"), make("div", { className: "row" }, shown, again), make("small", {}, t("report.audit_about")));
}

/** @type {import("../ui/page.js").Page} */
export default {
  roles: ["operator"],
  async draw({ root, path: [id] }) {
    if (!id) return location.replace(link("/live"));
    const r = await adminRead(`/sales/${id}/report`);
    const orders = drawShares([
      { label: t("funnel.paid"), colour: "green", value: r.paid },
      { label: t("live_units.held"), colour: "amber", value: r.unpaid },
      { label: t("report.lapsed"), colour: "red", value: r.lapsed },
      { label: t("report.cancelled"), colour: "grey", value: r.cancelled },
    ]);
    fill(root,
      drawHeading({
        title: r.sale.title,
        about: make("span", {}, drawSpan(r.sale.starts_at, r.sale.ends_at), " ", r.final ? drawBadge(t("report.final"), "good") : drawBadge(t("report.so_far"), "warn")),
        back: { path: `/live/${id}`, label: t("live.title") },
      }),
      drawFigures(
        ["sold-out", t("report.sold_out_after"), soldOutAfter(r)],
        ["revenue", t("report.revenue"), money(r.revenue), t("report.refunded", { Amount: money(r.refunded) })],
        ["orders", t("report.orders"), count(r.orders), t("report.paid_orders", { Count: count(r.paid) })],
        ["conversion", t("report.pay_rate"), percent(r.conversion.paid)],
        ["lapsed", t("report.lapsed"), count(r.lapsed)]),
      make("div", { className: "chart-panels" },
        drawCard(t("report.curve"), drawCurve(r.curve)),
        drawCard(t("report.conversion"),
          drawFacts([t("report.win_rate"), percent(r.conversion.won)], [t("report.pay_rate"), percent(r.conversion.paid)], [t("report.sell_through"), percent(r.conversion.sold)]),
          make("small", {}, t("report.orders")), orders, make("small", {}, t("live_units.quota")), drawUnits(r.units)),
        drawCard(t("live.funnel"), drawFunnel(r.funnel, r.sale)),
        drawCard(t("live.refusals"), drawRefusals(r.refusals))),
      drawAudit(id, r.audit),
      make("section", { className: "card list" }, drawTable(columns, r.offers)),
      r.units.offers > r.offers.length && make("small", {}, t("report.top_offers", { Shown: r.offers.length, Count: count(r.units.offers) })));
  },
};
