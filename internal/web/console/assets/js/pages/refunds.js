import { requestColumns } from "../aftersale.js";
import { merchantFilter } from "../goods.js";
import { fill } from "../lib/dom.js";
import { t } from "../lib/text.js";
import { toast } from "../ui/dialog.js";
import { choicesOf, selectField } from "../ui/fields.js";
import { drawList } from "../ui/list.js";
import { readMerchants } from "../ui/merchants.js";
import { drawHeading, drawLink } from "../ui/parts.js";

/** @type {import("../ui/page.js").Page} */
export default {
  roles: ["operator", "support", "merchant"],
  menu: { group: "orders", order: 20, icon: "M9 14 4 9l5-5M4 9h10a6 6 0 0 1 0 12h-3" },
  async draw({ root }) {
    /** @param {unknown} changed */
    async function done(changed) {
      if (changed) await list.reload().then(() => toast());
    }
    /** @type {import("../ui/list.js").Column<import("../aftersale.js").Request>[]} */
    const columns = [{ label: t("orders.number"), cell: (r) => drawLink(`/orders/${r.order_id}`, r.order_id) }, ...requestColumns(done)];
    const states = choicesOf("request_state", ["requested", "approved", "rejected", "withdrawn"]);
    const list = await drawList({
      path: "/refund-requests",
      filters: [selectField("status", t("common.status"), states, { optional: true, value: "requested" }), merchantFilter(await readMerchants())],
      columns,
    });
    fill(root, drawHeading({ title: t("refunds.title"), about: t("refunds.about") }), list.element);
  },
};
