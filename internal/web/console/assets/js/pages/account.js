import { fill } from "../lib/dom.js";
import { link, t } from "../lib/text.js";
import { admin } from "../ui/admin.js";
import { formDialog, toast } from "../ui/dialog.js";
import { textField } from "../ui/fields.js";
import { zone } from "../ui/format.js";
import { drawButton, drawCard, drawFacts, drawHeading } from "../ui/parts.js";
import { newPasswordFields } from "../password.js";

async function logOut() {
  await admin("POST", "/logout");
  location.replace(link("/login"));
}

async function changePassword() {
  const changed = await formDialog({
    title: t("account.change_password"),
    fields: [
      textField("current_password", t("account.current_password"), { type: "password", autocomplete: "current-password" }),
      ...newPasswordFields("new_password", t("account.new_password")),
    ],
    submit: (passwords) => admin("POST", "/me/password", passwords),
  });
  if (changed) toast(t("account.changed"));
}

/** @type {import("../ui/page.js").Page} */
export default {
  roles: ["operator", "support", "merchant"],
  draw: ({ root, me }) =>
    fill(root,
      drawHeading({ title: t("account.title") },
        drawButton(t("account.change_password"), changePassword, { name: "password" }),
        drawButton(t("account.log_out"), logOut, { kind: "main", name: "log-out" })),
      drawCard("", drawFacts(
        [t("common.email"), me.name],
        [t("staff.name"), me.display_name],
        [t("common.role"), t(`role.${me.role}`)],
        [t("common.merchant"), me.merchant_id && (me.merchant_name ?? t("common.house"))],
        [t("account.zone"), zone],
      ))),
};
