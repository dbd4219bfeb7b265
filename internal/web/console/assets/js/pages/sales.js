// The schedule at /sales, and one sale's enrolments and offers at /sales/ID.

import { confirmed } from "../lib/actions.js";
import { now, syncClock } from "../lib/clock.js";
import { fill } from "../lib/dom.js";
import { link, t } from "../lib/text.js";
import { admin, adminRead } from "../ui/admin.js";
import { choicesOf, selectField } from "../ui/fields.js";
import { count, drawSpan, money } from "../ui/format.js";
import { drawList } from "../ui/list.js";
import { readMerchants } from "../ui/merchants.js";
import { drawBadge, drawButton, drawCard, drawFacts, drawHeading, drawLink, drawPair, drawTabs } from "../ui/parts.js";
import { enrol } from "../enrol-form.js";
import { decide, drawEnrolments } from "../enrolment-list.js";
import { drawInvites, drawLines } from "../fairness.js";
import { editSale } from "../sale-form.js";

/** @typedef {import("../sale-form.js").Sale} Sale */
/** @typedef {import("../ui/page.js").Visit} Visit */

/** @param {Sale} sale */
const phaseOf = (sale) => (now() < Date.parse(sale.starts_at) ? "upcoming" : now() < Date.parse(sale.ends_at) ? "live" : "ended");

/** @param {Sale} sale */
const drawPhase = (sale) => drawBadge(t(`sale_phase.${phaseOf(sale)}`), /** @type {const} */ ({ upcoming: "info", live: "good", ended: "" })[phaseOf(sale)]);

/** @param {string} path */
const go = (path) => location.assign(link(path));

/** @param {Visit} visit */
async function drawSchedule({ root, me }) {
  const operator = me.role === "operator";
  /** @type {import("../ui/list.js").Column<Sale>[]} */
  const columns = [
    { label: t("sales.sale"), cell: (s) => drawPair(drawLink(`/sales/${s.id}`, s.title), t(`sale_mode.${s.mode}`)) },
    { label: t("common.time"), cell: (s) => drawSpan(s.starts_at, s.ends_at) },
    { label: t("common.status"), cell: drawPhase },
    { label: t("sales.offers"), kind: "number", cell: (s) => count(s.offers) },
    { label: t("enrolment_status.pending"), kind: "number", cell: (s) => (s.pending > 0 ? drawBadge(count(s.pending), "warn") : "0") },
    {
      label: t("common.actions"),
      kind: "actions",
      cell: (s) => [
        operator && phaseOf(s) !== "upcoming" && (phaseOf(s) === "live" ? drawLink(`/live/${s.id}`, t("sales.watch")) : drawLink(`/report/${s.id}`, t("sales.report"))),
        drawLink(`/sales/${s.id}`, t(operator || phaseOf(s) === "ended" ? "common.view" : "enrolments.enrol")),
      ],
    },
  ];
  const list = await drawList({
    path: "/sales",
    search: t("sales.search"),
    filters: [selectField("period", t("common.status"), choicesOf("sale_period", ["current", "ended"]))],
    columns,
  });
  async function publish() {
    const sale = await editSale(now());
    if (sale) go(sale.repeats ? "/sales" : `/sales/${sale.id}`);
  }
  const button = operator && drawButton(t("sales.publish"), publish, { kind: "main", name: "publish" });
  fill(root, drawHeading({ title: t("sales.title"), about: t(`sales.about_${me.role}`) }, button), list.element);
}

/**
 * @param {Sale} sale
 * @param {Map<string, string>} merchants
 */
function drawOffers(sale, merchants) {
  /** @param {"quota" | "available" | "held" | "sold"} name */
  const units = (name) => ({ label: t(`sales.${name}`), kind: /** @type {const} */ ("number"), cell: (/** @type {any} */ o) => count(o[name]) });
  return drawList({
    path: `/sales/${sale.id}/offers`,
    empty: t("sales.no_offers"),
    columns: [
      { label: t("enrolments.item"), cell: (o) => [drawPair(o.title, merchants.get(o.merchant_id)), o.paused && drawBadge(t("sales.paused"), "warn")] },
      { label: t("enrolments.price"), kind: "number", cell: (o) => money(o.price) },
      { label: t("enrolments.limit"), kind: "number", cell: (o) => count(o.limit_per_buyer) },
      units("quota"), units("available"), units("held"), units("sold"),
      { label: t("common.actions"), kind: "actions", cell: (o) => Object.assign(drawLink("", t("sales.offer_page")), { href: `/offers/${o.id}`, target: "_blank" }) },
    ],
  });
}

/** @param {Visit} visit */
async function drawSale({ root, me, path: [id, tab] }) {
  const here = `/sales/${encodeURIComponent(id)}`;
  /** @type {[Sale, Map<string, string>]} */
  const [sale, merchants] = await Promise.all([adminRead(here), readMerchants()]);
  const operator = me.role === "operator";
  const phase = phaseOf(sale);
  const tabs = [
    { name: "enrolments", label: t("enrolments.title"), draw: () => drawEnrolments(me, merchants, sale.id) },
    { name: "offers", label: t("sales.offers"), draw: () => drawOffers(sale, merchants) },
    operator && { name: "lines", label: t(`fairness.tab_${sale.mode}`), draw: () => drawLines(sale) },
    operator && sale.invited_only && { name: "invites", label: t("fairness.invites"), draw: () => drawInvites(sale) },
  ].filter((each) => each !== false);
  const current = tabs.find(({ name }) => name === tab) ?? tabs[sale.pending === 0 && sale.offers > 0 ? 1 : 0];
  const list = await current.draw();

  async function add() {
    const added = await enrol(sale);
    if (!added) return;
    // An operator has nobody to wait for.
    if (operator) await decide(added.items, "approve");
    go(`${here}/${operator ? "offers" : "enrolments"}`);
  }
  async function withdraw() {
    if (!(await confirmed(t("sales.ask_withdraw", { Title: sale.title })))) return;
    await admin("DELETE", here);
    go("/sales");
  }
  const changeable = operator && phase === "upcoming";
  fill(root,
    drawHeading({ title: sale.title, about: drawSpan(sale.starts_at, sale.ends_at), back: { path: "/sales", label: t("sales.title") } },
      changeable && drawButton(t("sales.withdraw"), withdraw, { name: "withdraw-sale" }),
      changeable && drawButton(t("common.edit"), async () => (await editSale(now(), sale)) && location.reload(), { name: "edit" }),
      operator && phase !== "ended" && drawButton(t("sales.watch"), async () => go(`/live/${id}`), { name: "watch" }),
      operator && phase === "ended" && drawButton(t("sales.report"), async () => go(`/report/${id}`), { name: "report" }),
      phase !== "ended" && drawButton(t(operator ? "sales.add_offers" : "enrolments.enrol"), add, { kind: "main", name: "enrol" })),
    drawCard("", drawFacts(
      [t("common.status"), drawPhase(sale)],
      [t("sales.mode"), t(`sale_mode.${sale.mode}`)],
      [t("sales.guard"), t(`sale_guard.${sale.guard}`)],
      [t("sales.pay_within_seconds"), `${count(sale.pay_within_seconds / 60)} ${t("sales.minutes")}`],
      [t("sales.min_account_age_seconds"), sale.min_account_age_seconds > 0 && `${count(sale.min_account_age_seconds / 86400)} ${t("sales.days")}`],
      [t("sales.audience"), sale.invited_only && t("sales.invited_only")],
      [t("sales.source"), sale.public_value_source],
    )),
    drawTabs(`${here}/${current.name}`, ...tabs.map(({ name, label }) => /** @type {[string, string]} */ ([`${here}/${name}`, label]))),
    list.element);
}

/** @type {import("../ui/page.js").Page} */
export default {
  roles: ["operator", "merchant"],
  menu: { group: "sales", order: 10, icon: "M13.5 2.5 5 14h6l-1 7.5L19 10h-6z" },
  async draw(visit) {
    await syncClock();
    return visit.path.length > 0 ? drawSale(visit) : drawSchedule(visit);
  },
};
