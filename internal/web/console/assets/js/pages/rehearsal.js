import { fill, make } from "../lib/dom.js";
import { t } from "../lib/text.js";
import { drawRehearsals } from "../live/rehearsals.js";
import { drawCard, drawHeading } from "../ui/parts.js";

/** @type {import("../ui/page.js").Page} */
export default {
  roles: ["operator"],
  menu: { group: "sales", order: 90, icon: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M10 8.5v7l5.5-3.5z" },
  draw({ root }) {
    const command = `flashmall rehearse --url ${location.origin} --admin-key KEY --buyers 100000 --quota 1000 --lang ${document.documentElement.dataset.language}`;
    fill(root,
      drawHeading({ title: t("rehearsal.title"), about: t("rehearsal.about") }),
      drawRehearsals(),
      drawCard(t("rehearsal.how"), make("p", {}, t("rehearsal.steps")), make("pre", {}, command), make("p", {}, t("rehearsal.then"))),
      drawCard(t("rehearsal.effects"), make("p", {}, t("rehearsal.harmless")), make("p", {}, t("rehearsal.load"))));
  },
};
