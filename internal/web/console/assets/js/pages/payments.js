import { fill, make } from "../lib/dom.js";
import { t } from "../lib/text.js";
import { admin } from "../ui/admin.js";
import { formDialog, toast } from "../ui/dialog.js";
import { textField } from "../ui/fields.js";
import { drawTime, money } from "../ui/format.js";
import { drawList } from "../ui/list.js";
import { drawBadge, drawButton, drawFacts, drawHeading, drawLink, drawPair, drawTabs } from "../ui/parts.js";

/** @typedef {{id: string, kind: string, trade: string, reference?: string, amount: number, order_id?: string, detail: string, created_at: string, actions: string[], outcome?: string, note?: string}} Incident */

/** @param {string} action */
const idOf = (action) => action.replace("-", "_");

/**
 * @param {Incident} incident
 * @param {string} action
 * @returns {Promise<Incident | true | undefined>}
 */
function act(incident, action) {
  const submit = (/** @type {unknown} */ values) => admin("POST", `/payment-incidents/${incident.id}/${action}`, values);
  if (action === "retry") return submit({});
  return formDialog({
    title: t(`incident_action.${idOf(action)}`),
    label: t(`incident_action.${idOf(action)}`),
    fields: [
      make("p", { className: "caution" }, t(`incident_effect.${idOf(action)}`)),
      drawFacts([t("refunds.amount"), money(incident.amount)], [t("payments.trade"), incident.trade]),
      textField("note", t("payments.note"), { optional: true, max: 200 }),
    ],
    submit,
  });
}

/** @type {import("../ui/page.js").Page} */
export default {
  roles: ["operator"],
  menu: { group: "orders", order: 30, icon: "M3 6h18v12H3zM3 10h18M7 14.5h4" },
  async draw({ root, path }) {
    const resolved = path[0] === "resolved";
    /** @param {Incident | true | undefined} incident */
    async function done(incident) {
      if (!incident) return;
      await list.reload();
      toast(t(incident === true || incident.outcome ? "common.saved" : "payments.still_open"));
    }
    /** @type {import("../ui/list.js").Column<Incident>[]} */
    const columns = [
      { label: t("payments.what"), cell: (i) => drawPair(t(`incident_kind.${i.kind}`), i.detail) },
      { label: t("refunds.amount"), kind: "number", cell: (i) => money(i.amount) },
      { label: t("payments.trade"), cell: (i) => drawPair(i.trade, i.reference) },
      { label: t("orders.number"), cell: (i) => drawPair(i.order_id ? drawLink(`/orders/${i.order_id}`, i.order_id) : "—", drawTime(i.created_at)) },
      ...(resolved ? [{ label: t("payments.outcome"), cell: (/** @type {Incident} */ i) => drawPair(drawBadge(t(`incident_outcome.${i.outcome}`)), i.note) }] : []),
      {
        label: t("common.actions"),
        kind: "actions",
        cell: (i) => i.actions.map((action) => drawButton(t(`incident_action.${idOf(action)}`), () => act(i, action).then(done), { kind: "text", name: action })),
      },
    ];
    const list = await drawList({ path: `/payment-incidents?status=${resolved ? "resolved" : "open"}`, columns, empty: resolved ? undefined : t("payments.none") });
    fill(root,
      drawHeading({ title: t("payments.title"), about: t("payments.about") }),
      drawTabs(resolved ? "/payments/resolved" : "/payments", ["/payments", t("payments.open")], ["/payments/resolved", t("payments.resolved")]),
      list.element);
  },
};
