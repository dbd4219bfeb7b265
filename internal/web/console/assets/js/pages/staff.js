import { confirmed } from "../lib/actions.js";
import { fill } from "../lib/dom.js";
import { t } from "../lib/text.js";
import { admin } from "../ui/admin.js";
import { formDialog, toast } from "../ui/dialog.js";
import { choicesOf, selectField, textField } from "../ui/fields.js";
import { drawTime } from "../ui/format.js";
import { drawList } from "../ui/list.js";
import { readMerchants } from "../ui/merchants.js";
import { drawBadge, drawButton, drawHeading, drawLink, drawPair } from "../ui/parts.js";
import { drawGrant, grantFields, roles } from "../grant.js";

/** @typedef {import("../grant.js").Grant & {id: string, email: string, name: string, disabled: boolean, logged_in_at?: string}} Member */

/** @type {import("../ui/page.js").Page} */
export default {
  roles: ["operator"],
  menu: { group: "shop", order: 20, icon: "M9 4a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7M2.5 20c0-7 13-7 13 0M16 4.5a3.5 3.5 0 0 1 0 6M18.5 15c2 .8 3 2.5 3 5" },
  async draw({ root, me }) {
    const merchants = await readMerchants();

    /** @param {Member} [member] */
    async function edit(member) {
      const merchant = String(list.query().merchant_id ?? "") || undefined;
      const grant = grantFields(merchants, member ?? { role: merchant ? "merchant" : "support", merchant_id: merchant });
      const saved = await formDialog({
        title: member?.email ?? t("staff.add"),
        fields: [
          !member && textField("email", t("common.email"), { type: "email" }),
          textField("name", t("staff.name"), { value: member?.name, optional: true, max: 100 }),
          ...grant.fields,
          textField("password", t("common.password"), {
            type: "password", autocomplete: "new-password", optional: Boolean(member), hint: t(member ? "staff.password_hint" : "common.password_rule"),
          }),
        ],
        onChange: grant.onChange,
        submit: (values) => (member ? admin("PATCH", `/staff/${member.id}`, { ...values, password: values.password || undefined }) : admin("POST", "/staff", values)),
      });
      if (saved) await done();
    }

    /** @param {Member} member */
    async function toggle({ id, email, disabled }) {
      if (!disabled && !(await confirmed(t("staff.ask_disable", { Email: email })))) return;
      await admin("PATCH", `/staff/${id}`, { disabled: !disabled });
      await done();
    }

    function done() {
      toast();
      return list.reload();
    }

    /** @type {import("../ui/list.js").Column<Member>[]} */
    const columns = [
      { label: t("staff.member"), cell: (m) => drawPair(m.email, m.name) },
      { label: t("common.role"), cell: (m) => drawGrant(merchants, m) },
      { label: t("common.status"), cell: (m) => (m.disabled ? drawBadge(t("staff.disabled")) : drawBadge(t("staff.active"), "good")) },
      { label: t("staff.logged_in"), cell: (m) => drawTime(m.logged_in_at) },
      {
        label: t("common.actions"),
        kind: "actions",
        cell: (m) => [
          drawLink(`/changes?actor_id=${m.id}`, t("staff.changes")),
          drawButton(t("common.edit"), () => edit(m), { kind: "text", name: "edit" }),
          m.id !== me.id && drawButton(t(m.disabled ? "staff.enable" : "staff.disable"), () => toggle(m), { kind: m.disabled ? "text" : "danger", name: "toggle" }),
        ],
      },
    ];
    const list = await drawList({
      path: "/staff",
      search: t("staff.search"),
      filters: [
        selectField("role", t("common.role"), choicesOf("role", roles), { optional: true }),
        selectField("merchant_id", t("common.merchant"), [...merchants], { optional: true }),
      ],
      columns,
    });
    fill(root, drawHeading({ title: t("staff.title"), about: t("staff.about") }, drawButton(t("staff.add"), () => edit(), { kind: "main", name: "add" })), list.element);
  },
};
