import { fill } from "../lib/dom.js";
import { t } from "../lib/text.js";
import { readMerchants } from "../ui/merchants.js";
import { drawHeading } from "../ui/parts.js";
import { drawEnrolments } from "../enrolment-list.js";

/** @type {import("../ui/page.js").Page} */
export default {
  roles: ["operator", "merchant"],
  menu: { group: "sales", order: 15, icon: "M8 5H5v16h14V5h-3M8 3h8v4H8zM9 14l2 2 4-4" },
  async draw({ root, me }) {
    const list = await drawEnrolments(me, await readMerchants());
    fill(root, drawHeading({ title: t("enrolments.title"), about: t(`enrolments.about_${me.role}`) }), list.element);
  },
};
