import { fill } from "../lib/dom.js";
import { t } from "../lib/text.js";
import { drawLookup } from "../live/lookup.js";
import { drawCard, drawHeading } from "../ui/parts.js";

/** @type {import("../ui/page.js").Page} */
export default {
  roles: ["operator", "support"],
  menu: { group: "buyers", order: 15, icon: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14M16 16l5 5M9 9.5c0-2.5 4-2.5 4 0 0 1.3-2 1.3-2 2.7M11 14.5v.01" },
  async draw({ root, query }) {
    const first = query.get("q") ?? "";
    const lookup = drawLookup(first);
    fill(root, drawHeading({ title: t("lookup.title"), about: t("lookup.about") }), drawCard("", lookup.element));
    if (first.trim()) await lookup.find();
  },
};
