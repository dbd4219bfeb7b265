import { fill, make, say } from "../lib/dom.js";
import { link, t } from "../lib/text.js";
import { drawLookup } from "../live/lookup.js";
import { eachSecond } from "../live/poll.js";
import { drawPulse } from "../live/pulse.js";
import { drawRehearsals } from "../live/rehearsals.js";
import { drawSale } from "../live/sale.js";
import { admin, withQuery } from "../ui/admin.js";
import { drawSpan, when } from "../ui/format.js";
import { drawCard, drawEmpty, drawHeading } from "../ui/parts.js";

/** @typedef {import("../live/crowd.js").Sale} Sale */

const offersPerPage = 10;

/**
 * The live sale that started last, or else the next to start, or else the last one.
 * @param {Sale[]} byStart
 * @param {number} now
 */
const likeliest = (byStart, now) =>
  byStart.findLast((s) => Date.parse(s.starts_at) <= now && now < Date.parse(s.ends_at)) ?? byStart.find((s) => now < Date.parse(s.starts_at)) ?? byStart.at(-1);

/**
 * @param {Sale[]} sales
 * @param {string} current
 */
function drawPicker(sales, current) {
  const picker = make("select", { name: "sale", ariaLabel: t("live.sale"), onchange: () => location.assign(link(`/live/${picker.value}`)) },
    !sales.some((s) => s.id === current) && new Option(t("live.sale"), ""),
    ...sales.map((s) => new Option(`${when(s.starts_at)} ${s.title}`, s.id, false, s.id === current)));
  return sales.length > 0 && make("div", { className: "field sale-picker" }, picker);
}

/** @type {import("../ui/page.js").Page} */
export default {
  roles: ["operator"],
  menu: { group: "sales", order: 20, icon: "M2 12h4l3-8 6 16 3-8h4" },
  async draw({ root, path }) {
    // With the database down there is no list of sales, but the stores' state must still show.
    const list = (/** @type {string} */ route) => admin("GET", route).then((reply) => reply.items, () => []);
    const [sales, rehearsals, first] = await Promise.all([list("/live/sales"), list("/rehearsals"), admin("GET", "/live")]);
    const rehearsal = path.length === 0 ? rehearsals.at(-1)?.id : path[1];
    const id = rehearsal ?? path[0] ?? likeliest(sales, Date.parse(first.server_time))?.id;
    const pulse = drawPulse();
    const sale = id ? drawSale(!rehearsal) : undefined;
    const about = make("span", {});
    const [saleAlert, pulseAlert] = [make("p", { className: "alert", role: "alert" }), make("p", { className: "alert", role: "alert" })];
    fill(root,
      drawHeading({ title: t("live.title"), about },
        drawPicker(sales, id),
        sale && !rehearsal && make("a", { className: "button quiet", href: link(`/report/${id}`) }, t("report.title")),
        make("a", { className: "button quiet", href: link("/rehearsal") }, t("rehearsal.title"))),
      pulseAlert, saleAlert, drawRehearsals(rehearsal),
      ...(sale?.top ?? [drawCard("", drawEmpty(t("live.no_sale")))]),
      make("div", { className: "chart-panels" }, ...(sale?.cards ?? []), ...pulse.cards),
      pulse.nodes,
      drawCard(t("lookup.title"), drawLookup().element));

    eachSecond(() => "/live", (reply) => {
      say(pulseAlert, "");
      pulse.show(reply);
    }, () => say(pulseAlert, t("live.unreachable")));
    if (!sale) return;
    const route = () => (rehearsal ? `/rehearsals/${id}` : withQuery(`/sales/${id}/live`, { limit: offersPerPage, cursor: sale.cursor() }));
    eachSecond(route, (view) => {
      say(saleAlert, "");
      if (!rehearsal) fill(about, view.sale.title, " · ", drawSpan(view.sale.starts_at, view.sale.ends_at));
      sale.show(view);
    }, ({ passing }) => {
      say(saleAlert, t(passing ? "live.stale" : rehearsal ? "rehearsal.over" : "refusal.not_found"));
      return passing;
    });
  },
};
