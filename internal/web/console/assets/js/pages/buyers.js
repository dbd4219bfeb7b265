import { block } from "../block.js";
import { fill, make } from "../lib/dom.js";
import { link, t } from "../lib/text.js";
import { admin, adminRead } from "../ui/admin.js";
import { formDialog, toast } from "../ui/dialog.js";
import { checkField, choicesOf, numberField, selectField, textField } from "../ui/fields.js";
import { count, drawTime } from "../ui/format.js";
import { drawList } from "../ui/list.js";
import { drawBadge, drawButton, drawCard, drawFacts, drawHeading, drawLink, drawPair } from "../ui/parts.js";

/** @typedef {{id: string, email?: string, external_id?: string, providers: string[], created_at: string, points: number, points_owed?: number, block?: {reason: string, expires_at: string}}} Buyer */
/** @typedef {{kind: string, delta: number, reason?: string, order_id?: string, created_at: string}} PointEntry */

/** @param {Buyer} buyer */
const nameOf = (buyer) => buyer.email ?? buyer.external_id ?? buyer.id;

/** @param {Buyer} buyer */
const drawStanding = ({ block }) => (block ? drawPair(drawBadge(t("buyers.blocked"), "bad"), block.reason) : drawBadge(t("buyers.active"), "good"));

/**
 * A block until it is lifted ends a hundred years on.
 * @param {string} end
 */
const drawBlockEnd = (end) => (new Date(end).getFullYear() > new Date().getFullYear() + 50 ? t("buyers.until_lifted") : drawTime(end));

/** @param {Buyer} buyer */
const changePoints = (buyer) =>
  formDialog({
    title: t("buyers.change_points"),
    fields: [
      drawFacts([t("buyers.buyer"), nameOf(buyer)], [t("buyers.points"), count(buyer.points)]),
      selectField("way", t("stock.way"), choicesOf("points_way", ["give", "take"]), { half: true }),
      numberField("delta", t("buyers.points"), { min: 1, max: 1e9, half: true }),
      textField("reason", t("stock.reason"), { max: 200, hint: t("buyers.reason_hint") }),
    ],
    submit: ({ way, delta, reason }) => admin("POST", `/buyers/${buyer.id}/points`, { delta: way === "give" ? delta : -delta, reason }),
  });

/** @param {Buyer} buyer */
const toggleBlock = (buyer) => (buyer.block ? admin("POST", `/buyers/${buyer.id}/unblock`) : block(buyer.id, nameOf(buyer)));

/**
 * @param {HTMLElement} root
 * @param {string} id
 */
async function drawBuyer(root, id) {
  /** @type {Buyer} */
  const buyer = await adminRead(`/buyers/${id}`);
  /** @param {unknown} changed */
  async function done(changed) {
    if (changed) await drawBuyer(root, id).then(() => toast());
  }
  /** @type {import("../ui/list.js").Column<PointEntry>[]} */
  const columns = [
    { label: t("common.time"), cell: (e) => drawTime(e.created_at, true) },
    { label: t("stock.reason"), cell: (e) => drawPair(t(`points_kind.${e.kind}`), e.reason) },
    { label: t("orders.number"), cell: (e) => (e.order_id ? drawLink(`/orders/${e.order_id}`, e.order_id) : "—") },
    { label: t("buyers.points"), kind: "number", cell: (e) => (e.delta > 0 ? "+" : "−") + count(Math.abs(e.delta)) },
  ];
  const ledger = await drawList({ path: `/buyers/${id}/points`, columns });
  fill(root,
    drawHeading({ title: nameOf(buyer), back: { path: "/buyers", label: t("buyers.title") } },
      make("a", { className: "button quiet", href: link(`/orders?buyer_id=${buyer.id}`) }, t("orders.title")),
      drawButton(t("buyers.change_points"), () => changePoints(buyer).then(done), { name: "points" }),
      drawButton(t(buyer.block ? "buyers.unblock" : "buyers.block"), () => toggleBlock(buyer).then(done), { name: "block" })),
    drawCard("", drawFacts(
      [t("orders.buyer"), buyer.id],
      [t("common.email"), buyer.email],
      [t("buyers.external_id"), buyer.external_id],
      [t("buyers.signs_in"), buyer.providers.filter((name) => name !== "email" && name !== "external").join(", ")],
      [t("buyers.joined"), drawTime(buyer.created_at)],
      [t("buyers.points"), drawPair(count(buyer.points), buyer.points_owed ? t("buyers.owes", { Count: count(buyer.points_owed) }) : undefined)],
      [t("common.status"), drawStanding(buyer)],
      [t("buyers.block_ends"), buyer.block && drawBlockEnd(buyer.block.expires_at)])),
    make("h2", {}, t("buyers.ledger")),
    ledger.element);
}

/** @type {import("../ui/page.js").Page} */
export default {
  roles: ["operator", "support"],
  menu: { group: "buyers", order: 10, icon: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M4.5 20.5c0-7.5 15-7.5 15 0" },
  async draw({ root, path }) {
    if (path.length > 0) return drawBuyer(root, path[0]);

    /** @param {unknown} changed */
    async function done(changed) {
      if (changed) await list.reload().then(() => toast());
    }
    /** @type {import("../ui/list.js").Column<Buyer>[]} */
    const columns = [
      { label: t("buyers.buyer"), cell: (b) => drawPair(drawLink(`/buyers/${b.id}`, nameOf(b)), b.id) },
      { label: t("buyers.joined"), cell: (b) => drawTime(b.created_at) },
      { label: t("buyers.points"), kind: "number", cell: (b) => count(b.points) },
      { label: t("common.status"), cell: drawStanding },
      {
        label: t("common.actions"),
        kind: "actions",
        cell: (b) => [
          drawLink(`/orders?buyer_id=${b.id}`, t("orders.title")),
          drawButton(t("buyers.change_points"), () => changePoints(b).then(done), { kind: "text", name: "points" }),
          drawButton(t(b.block ? "buyers.unblock" : "buyers.block"), () => toggleBlock(b).then(done), { kind: b.block ? "text" : "danger", name: "block" }),
        ],
      },
    ];
    const list = await drawList({ path: "/buyers", search: t("buyers.search"), filters: [checkField("blocked", t("buyers.only_blocked"))], columns });
    fill(root, drawHeading({ title: t("buyers.title"), about: t("buyers.about") }), list.element);
  },
};
