import { confirmed } from "../lib/actions.js";
import { fill } from "../lib/dom.js";
import { t } from "../lib/text.js";
import { admin } from "../ui/admin.js";
import { formDialog, toast } from "../ui/dialog.js";
import { choicesOf, moneyField, numberField, selectField, textField, timeField } from "../ui/fields.js";
import { count, drawTime, money } from "../ui/format.js";
import { drawList } from "../ui/list.js";
import { drawBadge, drawButton, drawHeading, drawPair } from "../ui/parts.js";

/** @typedef {{id: string, title: string, amount_off: number, min_spend: number, starts_at: string, ends_at?: string, limit_per_buyer: number, supply: number, claimed: number, state: string}} Coupon */

const add = () =>
  formDialog({
    title: t("coupons.add"),
    fields: [
      textField("title", t("common.name"), { max: 100 }),
      moneyField("amount_off", t("coupons.amount_off"), { half: true }),
      moneyField("min_spend", t("coupons.min_spend"), { optional: true, half: true }),
      numberField("supply", t("coupons.supply"), { min: 1, max: 1e9, half: true }),
      numberField("limit_per_buyer", t("coupons.limit"), { value: 1, min: 1, max: 100, half: true }),
      timeField("starts_at", t("coupons.starts"), { optional: true, half: true }),
      timeField("ends_at", t("coupons.ends"), { optional: true, half: true }),
    ],
    submit: (values) => admin("POST", "/coupons", values),
  });

/** @param {Coupon} coupon */
const resupply = ({ id, title, supply, claimed }) =>
  formDialog({
    title,
    fields: [numberField("delta", t("coupons.more"), { min: claimed - supply, max: 1e9 - supply, hint: t("coupons.more_hint", { Left: count(supply - claimed) }) })],
    submit: (values) => admin("POST", `/coupons/${id}/supply`, values),
  });

/** @param {Coupon} coupon */
const close = async ({ id, title }) => (await confirmed(t("coupons.ask_close", { Title: title }))) && admin("POST", `/coupons/${id}/close`);

/** @type {import("../ui/page.js").Page} */
export default {
  roles: ["operator"],
  menu: { group: "buyers", order: 30, icon: "M3 6h18v4a2 2 0 0 0 0 4v4H3v-4a2 2 0 0 0 0-4zM14 6v2m0 3v2m0 3v2" },
  async draw({ root }) {
    /** @param {unknown} changed */
    async function done(changed) {
      if (changed) await list.reload().then(() => toast());
    }
    /** @type {import("../ui/list.js").Column<Coupon>[]} */
    const columns = [
      { label: t("common.name"), cell: (c) => drawPair(c.title, t("coupons.each", { Count: c.limit_per_buyer })) },
      { label: t("coupons.amount_off"), cell: (c) => drawPair(money(c.amount_off), c.min_spend > 0 ? t("coupons.from_spend", { Amount: money(c.min_spend) }) : t("coupons.any_spend")) },
      { label: t("coupons.claimed"), kind: "number", cell: (c) => `${count(c.claimed)} / ${count(c.supply)}` },
      { label: t("coupons.starts"), cell: (c) => drawTime(c.starts_at) },
      { label: t("coupons.ends"), cell: (c) => drawTime(c.ends_at) },
      { label: t("common.status"), cell: (c) => drawBadge(t(`coupon_state.${c.state}`), c.state === "open" ? "good" : "") },
      {
        label: t("common.actions"),
        kind: "actions",
        cell: (c) => [
          c.state !== "ended" && drawButton(t("coupons.resupply"), () => resupply(c).then(done), { kind: "text", name: "supply" }),
          c.state === "open" && drawButton(t("coupons.close"), () => close(c).then(done), { kind: "danger", name: "close" }),
        ],
      },
    ];
    const state = selectField("state", t("common.status"), choicesOf("coupon_state", ["open", "gone", "ended"]), { optional: true });
    const list = await drawList({ path: "/coupons", search: t("coupons.search"), filters: [state], columns });
    fill(root, drawHeading({ title: t("coupons.title"), about: t("coupons.about") }, drawButton(t("coupons.add"), () => add().then(done), { kind: "main", name: "add" })), list.element);
  },
};
