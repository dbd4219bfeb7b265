import { fill } from "../lib/dom.js";
import { t } from "../lib/text.js";
import { drawHeading } from "../ui/parts.js";
import { drawDownloads, drawImporter } from "../sheets.js";

/** @type {import("../ui/page.js").Page} */
export default {
  roles: ["operator", "support", "merchant"],
  menu: { group: "orders", order: 90, icon: "M2 6h12v10H2zM14 9h4l3 3v4h-7M6 16a2 2 0 1 0 .01 0M17 16a2 2 0 1 0 .01 0" },
  draw({ root }) {
    fill(root,
      drawHeading({ title: t("tracking.title"), about: t("tracking.about") }, ...drawDownloads("/orders/export?status=paid", undefined, "tracking.export")),
      ...drawImporter({
        base: "/shipments",
        help: t("tracking.help"),
        facts: (r) => [[t("tracking.created"), r.created], [t("tracking.updated"), r.updated - r.unchanged], [t("sheets.keep"), r.unchanged], [t("tracking.blank"), r.blank]],
        columns: [
          { label: t("tracking.order"), cell: (r) => r.order_id },
          { label: t("tracking.carrier"), cell: (r) => r.carrier },
          { label: t("tracking.number"), cell: (r) => r.tracking_number },
        ],
      }));
  },
};
