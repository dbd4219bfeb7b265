import { confirmed } from "../lib/actions.js";
import { fill } from "../lib/dom.js";
import { link, t } from "../lib/text.js";
import { admin, adminReadAll } from "../ui/admin.js";
import { formDialog, showSecret, toast } from "../ui/dialog.js";
import { checkField, textField } from "../ui/fields.js";
import { count, drawTime } from "../ui/format.js";
import { drawList } from "../ui/list.js";
import { drawBadge, drawButton, drawCard, drawEmpty, drawFacts, drawHeading, drawLink, drawPair } from "../ui/parts.js";
import { drawDeliveries, typeName } from "../deliveries.js";

/**
 * @typedef {object} Receiver
 * @property {string} id
 * @property {"webhook" | "rabbitmq" | "mail"} kind
 * @property {string} [url]
 * @property {string[]} types
 * @property {boolean} paused
 * @property {number} failures
 * @property {string} [last_error]
 * @property {string} [retry_at]
 * @property {number} backlog
 * @property {string} [oldest_at]
 * @property {number} given_up
 */

const mailedTypes = ["order.placed", "order.paid", "order.shipped"];
const allTypes = ["order.placed", "order.paid", "order.cancelled", "order.shipped", "order.refunded"];

/** @param {Receiver} r */
const nameOf = (r) => r.url ?? t(`events.kind_${r.kind}`);

/** @param {Receiver} r */
const typesOf = (r) => r.types.map(typeName).join(" · ") || t("events.no_types");

/** @param {Receiver} r */
function drawState(r) {
  if (r.paused) return drawBadge(t("events.paused"), "warn");
  return r.failures > 0 ? drawBadge(t("events.failing"), "bad") : drawBadge(t("events.working"), "good");
}

/**
 * Edits a receiver, or adds a webhook.
 * @param {Receiver} [r]
 */
function edit(r) {
  const types = r?.kind === "mail" ? mailedTypes : allTypes;
  return formDialog({
    title: r ? nameOf(r) : t("events.add"),
    fields: [
      (!r || r.kind === "webhook") && textField("url", t("events.url"), { type: "url", value: r?.url, max: 1000, hint: t("events.url_hint") }),
      ...types.map((type) => checkField(type, `${typeName(type)} (${type})`, { value: r?.types.includes(type) ?? true })),
    ],
    submit(values) {
      const body = { url: values.url, types: types.filter((type) => values[type]) };
      return r ? admin("PATCH", `/receivers/${r.id}`, body) : admin("POST", "/receivers", body);
    },
  });
}

/** @param {HTMLElement} root */
async function drawAll(root) {
  async function add() {
    const added = await edit();
    if (!added) return;
    showSecret(t("events.secret"), added.secret);
    await list.reload();
  }
  /** @type {import("../ui/list.js").Column<Receiver>[]} */
  const columns = [
    { label: t("events.receiver"), cell: (r) => drawPair(drawLink(`/events/${r.id}`, nameOf(r)), typesOf(r)) },
    { label: t("common.status"), cell: (r) => drawPair(drawState(r), r.last_error) },
    { label: t("events.backlog"), kind: "number", cell: (r) => count(r.backlog) },
    { label: t("events.given_up"), kind: "number", cell: (r) => count(r.given_up) },
  ];
  const list = await drawList({ path: "/receivers", columns, empty: t("events.none") });
  fill(root, drawHeading({ title: t("events.title"), about: t("events.about") }, drawButton(t("events.add"), add, { kind: "main", name: "add" })), list.element);
}

/**
 * @param {HTMLElement} root
 * @param {string} id
 */
async function drawOne(root, id) {
  const back = { path: "/events", label: t("events.title") };
  const r = /** @type {Receiver[]} */ (await adminReadAll("/receivers")).find((each) => each.id === id);
  if (!r) return fill(root, drawHeading({ title: t("events.receiver"), back }), drawEmpty(t("events.removed")));
  const path = `/receivers/${r.id}`;
  /** @param {unknown} changed */
  async function redraw(changed) {
    if (!changed) return;
    await drawOne(root, id);
    toast();
  }
  async function rotate() {
    if (await confirmed(t("events.ask_rotate"))) showSecret(t("events.secret"), (await admin("POST", `${path}/secret`)).secret);
  }
  async function remove() {
    if (!(await confirmed(t("events.ask_remove")))) return;
    await admin("DELETE", path);
    location.assign(link("/events"));
  }
  fill(root,
    drawHeading({ title: nameOf(r), about: typesOf(r), back },
      drawButton(t("common.edit"), () => edit(r).then(redraw), { name: "edit" }),
      drawButton(t(r.paused ? "events.resume" : "events.pause"), () => admin("PATCH", path, { paused: !r.paused }).then(redraw), { name: "pause" }),
      r.kind === "webhook" && drawButton(t("events.rotate"), rotate, { name: "rotate" }),
      drawButton(t("common.remove"), remove, { name: "remove" })),
    drawCard("", drawFacts(
      [t("common.status"), drawState(r)],
      [t("events.backlog"), count(r.backlog)],
      [t("events.oldest"), r.oldest_at && drawTime(r.oldest_at, true)],
      [t("events.given_up"), count(r.given_up)],
      [t("events.last_error"), r.last_error])),
    await drawDeliveries(r.id, () => drawOne(root, id)));
}

/** @type {import("../ui/page.js").Page} */
export default {
  roles: ["operator"],
  menu: { group: "shop", order: 50, icon: "M21 3 3 10l7 4 4 7zM21 3 10 14" },
  draw: ({ root, path: [id] }) => (id ? drawOne(root, id) : drawAll(root)),
};
