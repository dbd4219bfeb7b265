import { confirmed } from "../lib/actions.js";
import { fill, make } from "../lib/dom.js";
import { t } from "../lib/text.js";
import { admin } from "../ui/admin.js";
import { formDialog, showSecret, toast } from "../ui/dialog.js";
import { textField } from "../ui/fields.js";
import { drawTime } from "../ui/format.js";
import { drawList } from "../ui/list.js";
import { readMerchants } from "../ui/merchants.js";
import { drawButton, drawHeading, drawLink, drawPair } from "../ui/parts.js";
import { drawGrant, grantFields } from "../grant.js";

/** @typedef {import("../grant.js").Grant & {id: string, name: string, hint: string, created_by: string, created_at: string}} Key */

/** @type {import("../ui/page.js").Page} */
export default {
  roles: ["operator"],
  menu: { group: "shop", order: 25, icon: "M8 11a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M11.3 12.3 20 3.5M16.5 7l3 3" },
  async draw({ root }) {
    const merchants = await readMerchants();

    async function add() {
      const grant = grantFields(merchants, { role: "support" });
      const made = await formDialog({
        title: t("keys.add"),
        fields: [textField("name", t("common.name"), { max: 100, hint: t("keys.name_hint") }), ...grant.fields],
        onChange: grant.onChange,
        submit: (values) => admin("POST", "/api-keys", values),
      });
      if (!made) return;
      showSecret(made.name, made.key);
      await list.reload();
    }

    /** @param {Key} key */
    async function revoke(key) {
      if (!(await confirmed(t("keys.ask_revoke", { Name: key.name })))) return;
      await admin("DELETE", `/api-keys/${key.id}`);
      toast(t("keys.revoked"));
      await list.reload();
    }

    /** @type {import("../ui/list.js").Column<Key>[]} */
    const columns = [
      { label: t("common.name"), cell: (k) => drawPair(k.name, make("code", {}, `${k.hint}…`)) },
      { label: t("common.role"), cell: (k) => drawGrant(merchants, k) },
      { label: t("common.created"), cell: (k) => drawPair(drawTime(k.created_at), k.created_by) },
      {
        label: t("common.actions"),
        kind: "actions",
        cell: (k) => [drawLink(`/changes?actor_id=${k.id}`, t("staff.changes")), drawButton(t("keys.revoke"), () => revoke(k), { kind: "danger", name: "revoke" })],
      },
    ];
    const list = await drawList({ path: "/api-keys", columns });
    fill(root, drawHeading({ title: t("keys.title"), about: t("keys.about") }, drawButton(t("keys.add"), add, { kind: "main", name: "add" })), list.element);
  },
};
