// A receiver's delivery log, and replaying from it.

import { t } from "./lib/text.js";
import { admin, adminRead } from "./ui/admin.js";
import { formDialog, openDialog, toast } from "./ui/dialog.js";
import { choicesOf, selectField, timeField } from "./ui/fields.js";
import { count, drawTime } from "./ui/format.js";
import { drawList, drawTable } from "./ui/list.js";
import { drawBadge, drawButton, drawPair } from "./ui/parts.js";

/**
 * @typedef {object} Delivery
 * @property {string} id
 * @property {string} type
 * @property {keyof typeof tones} status
 * @property {number} count
 * @property {number} unsent
 * @property {string} [last_error]
 * @property {string} created_at
 * @property {string} [due_at]
 */

const tones = /** @type {const} */ ({ pending: "warn", delivered: "good", failed: "bad" });

/** @param {string} type */
export const typeName = (type) => t(`event_type.${type.replace("order.", "")}`);

/** @param {Delivery} delivery */
async function showEvents({ id, type }) {
  /** @type {{events: {id: string, outcome: string}[]}} */
  const { events } = await adminRead(`/deliveries/${id}`);
  openDialog({ title: typeName(type) }, drawTable([
    { label: t("deliveries.event"), cell: (e) => e.id },
    { label: t("common.status"), cell: (e) => t(`event_outcome.${e.outcome}`) },
  ], events));
}

/**
 * @param {string} receiver
 * @param {() => Promise<unknown>} redraw Called once something has been queued again.
 */
export async function drawDeliveries(receiver, redraw) {
  /** @param {number} deliveries */
  async function replayed(deliveries) {
    await redraw();
    toast(t("deliveries.replayed", { Count: deliveries }));
  }
  /** @param {object} body */
  const replayAll = (body) => admin("POST", `/receivers/${receiver}/replay`, body).then((reply) => replayed(reply.deliveries));
  const replaySince = () => formDialog({
    title: t("deliveries.replay_since"),
    label: t("deliveries.replay"),
    fields: [timeField("since", t("deliveries.since"))],
    submit: replayAll,
  });
  /** @type {import("./ui/list.js").Column<Delivery>[]} */
  const columns = [
    { label: t("common.time"), cell: (d) => drawTime(d.created_at, true) },
    { label: t("deliveries.event"), cell: (d) => drawBadge(typeName(d.type)) },
    { label: t("deliveries.done"), kind: "number", cell: (d) => `${count(d.count - d.unsent)} / ${count(d.count)}` },
    { label: t("common.status"), cell: (d) => drawPair(drawBadge(t(`delivery_status.${d.status}`), tones[d.status]), d.unsent > 0 && d.last_error) },
    { label: t("deliveries.next_try"), cell: (d) => drawTime(d.due_at, true) },
    {
      label: t("common.actions"),
      kind: "actions",
      cell: (d) => [
        drawButton(t("common.view"), () => showEvents(d), { kind: "text", name: "view" }),
        drawButton(t("deliveries.replay"), () => admin("POST", `/deliveries/${d.id}/replay`).then(() => replayed(1)), { kind: "text", name: "replay" }),
      ],
    },
  ];
  const list = await drawList({
    path: `/receivers/${receiver}/deliveries`,
    filters: [selectField("status", t("common.status"), choicesOf("delivery_status", Object.keys(tones)), { optional: true })],
    tools: [
      drawButton(t("deliveries.retry"), () => replayAll({}), { name: "retry" }),
      drawButton(t("deliveries.replay_since"), replaySince, { name: "replay-since" }),
    ],
    columns,
  });
  return list.element;
}
