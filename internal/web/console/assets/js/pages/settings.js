import { fill, find, part, say } from "../lib/dom.js";
import { t } from "../lib/text.js";
import { admin, adminRead } from "../ui/admin.js";
import { toast } from "../ui/dialog.js";
import { moneyField, pictureField, textField } from "../ui/fields.js";
import { drawForm } from "../ui/form.js";
import { drawCard, drawHeading } from "../ui/parts.js";

/** @type {import("../ui/page.js").Page} */
export default {
  roles: ["operator"],
  menu: { group: "shop", order: 90, icon: "M4 7h9M17 7h3M4 17h3M11 17h9M15 5a2 2 0 1 0 0 4 2 2 0 0 0 0-4M9 15a2 2 0 1 0 0 4 2 2 0 0 0 0-4" },
  async draw({ root }) {
    let settings = await adminRead("/settings");
    const form = drawForm({
      fields: [
        textField("name", t("settings.name"), { value: settings.name, max: 100 }),
        pictureField("logo", t("settings.logo"), { value: settings.logo, hint: t("settings.logo_hint") }),
        moneyField("shipping_fee", t("settings.shipping_fee"), { value: settings.shipping_fee, hint: t("settings.shipping_hint"), half: true }),
        moneyField("free_shipping_from", t("settings.free_from"), { value: settings.free_shipping_from, hint: t("settings.free_hint"), half: true }),
      ],
      async submit(values) {
        // What is left alone goes on following its flag.
        settings = await admin("PATCH", "/settings", Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== settings[name])));
        say(part(".brand span"), settings.name);
        if (settings.logo) find(".brand img", HTMLImageElement).src = settings.logo;
        toast();
      },
    });
    const card = drawCard("", form);
    card.classList.add("settings");
    fill(root, drawHeading({ title: t("settings.title"), about: t("settings.about") }), card);
  },
};
