// The page that the server links to while the shop has no operator. The link's fragment is its token.

import { fill, make } from "../lib/dom.js";
import { link, t } from "../lib/text.js";
import { request } from "../ui/admin.js";
import { textField } from "../ui/fields.js";
import { drawForm } from "../ui/form.js";
import { drawCard } from "../ui/parts.js";
import { newPasswordFields } from "../password.js";

/** @type {import("../ui/page.js").OpenPage} */
export default {
  open(root) {
    const form = drawForm({
      fields: [
        textField("email", t("common.email"), { type: "email", autocomplete: "username" }),
        textField("name", t("staff.name"), { optional: true, max: 100, autocomplete: "name" }),
        ...newPasswordFields("password", t("common.password")),
      ],
      label: t("first_start.create"),
      async submit(person) {
        await request("POST", "/staff/first-operator", { ...person, token: location.hash.slice(1) });
        location.replace(link("/"));
      },
    });
    fill(root, drawCard("", make("h1", {}, t("first_start.heading")), make("p", { className: "muted" }, t("first_start.about")), form));
  },
};
