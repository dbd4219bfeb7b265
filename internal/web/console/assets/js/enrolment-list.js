// The list of enrolments, in which operators decide them and merchants follow theirs.

import { confirmed } from "./lib/actions.js";
import { Problem } from "./lib/api.js";
import { t } from "./lib/text.js";
import { admin } from "./ui/admin.js";
import { formDialog, toast } from "./ui/dialog.js";
import { choicesOf, selectField, textField } from "./ui/fields.js";
import { count, drawSpan, money } from "./ui/format.js";
import { drawList } from "./ui/list.js";
import { drawBadge, drawButton, drawLink, drawPair } from "./ui/parts.js";

/**
 * @typedef {object} Enrolment
 * @property {string} id
 * @property {string} title
 * @property {string} code
 * @property {string} merchant_id
 * @property {import("./sale-form.js").Sale} [sale]
 * @property {number} price
 * @property {number} list_price
 * @property {number} quota
 * @property {number} available
 * @property {number} limit_per_buyer
 * @property {keyof typeof tones} status
 * @property {string} [reason]
 */

const tones = /** @type {const} */ ({ pending: "warn", approved: "good", rejected: "bad", withdrawn: "" });

/**
 * Decides each in turn. One that is refused stays pending, and does not hold up the rest.
 * @param {{id: string, title?: string}[]} enrolments
 * @param {"approve" | "reject" | "withdraw"} decision
 * @param {string} [reason]
 */
export async function decide(enrolments, decision, reason) {
  const refusals = [];
  for (const { id, title } of enrolments) {
    try {
      await admin("POST", `/enrolments/${id}/${decision}`, { reason });
    } catch (error) {
      if (!(error instanceof Problem && error.status === 409)) throw error;
      refusals.push(title ? t("enrolments.refused", { Title: title, Why: error.words }) : error.words);
    }
  }
  if (refusals.length > 0) throw Object.assign(new Problem(409, { code: "invalid" }), { words: refusals.join(" ") });
  toast(t(`enrolments.done_${decision}`));
}

/** @param {Enrolment[]} enrolments */
const reject = (enrolments) =>
  formDialog({
    title: t("enrolments.reject"),
    label: t("enrolments.reject"),
    fields: [textField("reason", t("enrolments.reason"), { max: 255, hint: t("enrolments.reason_hint") })],
    submit: ({ reason }) => decide(enrolments, "reject", reason),
  });

/** @param {Enrolment[]} enrolments */
const withdraw = async (enrolments) => (await confirmed(t("enrolments.ask_withdraw"))) && decide(enrolments, "withdraw");

/**
 * @param {import("./ui/page.js").Me} me
 * @param {Map<string, string>} merchants
 * @param {string} [sale] The one sale to list.
 */
export async function drawEnrolments(me, merchants, sale) {
  const operator = me.role === "operator";
  /** @type {{name: string, label: string, work: (enrolments: Enrolment[]) => Promise<unknown>}[]} */
  const bulk = operator
    ? [{ name: "approve", label: t("enrolments.approve"), work: (some) => decide(some, "approve") }, { name: "reject", label: t("enrolments.reject"), work: reject }]
    : [{ name: "withdraw", label: t("enrolments.withdraw"), work: withdraw }];
  /** @type {(import("./ui/list.js").Column<Enrolment> | false)[]} */
  const columns = [
    { label: t("enrolments.item"), cell: (e) => drawPair(e.title, operator ? `${e.code} · ${merchants.get(e.merchant_id)}` : e.code) },
    !sale && {
      label: t("sales.sale"),
      cell: (e) => (e.sale ? drawPair(drawLink(`/sales/${e.sale.id}`, e.sale.title), drawSpan(e.sale.starts_at, e.sale.ends_at)) : t("sales.withdrawn")),
    },
    { label: t("enrolments.price"), kind: "number", cell: (e) => drawPair(money(e.price), t("enrolments.list_price", { Price: money(e.list_price) })) },
    { label: t("enrolments.quota"), kind: "number", cell: (e) => drawPair(count(e.quota), e.status === "pending" && t("enrolments.stock", { Stock: count(e.available) })) },
    { label: t("enrolments.limit"), kind: "number", cell: (e) => count(e.limit_per_buyer) },
    { label: t("common.status"), cell: (e) => drawPair(drawBadge(t(`enrolment_status.${e.status}`), tones[e.status]), e.reason) },
    {
      label: t("common.actions"),
      kind: "actions",
      cell: (e) => e.status === "pending" &&
        bulk.map(({ name, label, work }) => drawButton(label, () => work([e]).finally(list.reload), { name, kind: name === "approve" ? "text" : "danger" })),
    },
  ];
  /** @type {{element: HTMLElement, reload: () => Promise<void>}} */
  const list = await drawList({
    path: sale ? `/enrolments?sale_id=${sale}` : "/enrolments",
    filters: [
      selectField("status", t("common.status"), choicesOf("enrolment_status", Object.keys(tones)), { optional: true }),
      operator && selectField("merchant_id", t("common.merchant"), [...merchants], { optional: true }),
    ],
    columns,
    bulk,
    canTick: (e) => e.status === "pending",
    empty: t("enrolments.empty"),
  });
  return list;
}
