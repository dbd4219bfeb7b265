import { fill, make } from "../lib/dom.js";
import { hasMessage, t } from "../lib/text.js";
import { adminReadAll } from "../ui/admin.js";
import { openDialog } from "../ui/dialog.js";
import { selectField, textField } from "../ui/fields.js";
import { drawTime } from "../ui/format.js";
import { drawList } from "../ui/list.js";
import { drawBadge, drawButton, drawFacts, drawHeading, drawPair } from "../ui/parts.js";

/**
 * @typedef {object} Change
 * @property {string} made_at
 * @property {{kind: string, name: string, role: string}} actor
 * @property {string} address
 * @property {string} area
 * @property {string} route
 * @property {string} summary
 * @property {string} target
 * @property {number} status
 * @property {Record<string, unknown>} details
 */

/** The areas to filter by. */
const areas = ["sales", "enrolments", "offers", "products", "skus", "orders", "refund-requests", "buyers", "coupons", "merchants", "staff", "api-keys", "settings"];

/**
 * @param {string} prefix
 * @param {string} step A step of a path.
 */
function wordFor(prefix, step) {
  const id = `${prefix}.${step.toLowerCase().replaceAll("-", "_")}`;
  return hasMessage(id) ? t(id) : undefined;
}

/**
 * Names a change by its area, and the last step of its route or else its method. Failing that, the API's summary stands.
 * @param {Change} change
 */
function describe({ area, route, summary }) {
  const [method, path] = route.split(" ");
  const last = path.split("/").slice(2).findLast((step) => !step.startsWith("{"));
  const verb = last && method === "DELETE" ? undefined : wordFor("change_verb", last ?? method);
  return `${wordFor("change_area", area) ?? area} · ${verb ?? summary}`;
}

/** @param {Change} change */
function drawOutcome({ status }) {
  if (status === 0 || status >= 500) return drawBadge(t("changes.unclear"), "warn");
  return status < 400 ? drawBadge(t("changes.done"), "good") : drawBadge(t("changes.refused"));
}

/** @param {Change} change */
const show = async (change) =>
  openDialog({ title: describe(change) },
    drawFacts(
      [t("common.time"), drawTime(change.made_at, true)],
      [t("changes.actor"), change.actor.name],
      [t("changes.address"), change.address],
      [t("changes.target"), change.target],
      [t("changes.route"), change.route],
      [t("changes.outcome"), change.status ? String(change.status) : t("changes.unclear")]),
    Object.keys(change.details).length > 0 && make("pre", {}, JSON.stringify(change.details, null, 2)));

/** @type {import("../ui/page.js").Page} */
export default {
  roles: ["operator"],
  menu: { group: "shop", order: 80, icon: "M4 12a8 8 0 1 0 2.5-5.8L4 8.5M4 4v4.5h4.5M12 8v4.5l3 1.5" },
  async draw({ root }) {
    const actors = (await Promise.all([adminReadAll("/staff"), adminReadAll("/api-keys")])).flat();
    /** @type {import("../ui/list.js").Column<Change>[]} */
    const columns = [
      { label: t("common.time"), cell: (c) => drawTime(c.made_at, true) },
      { label: t("changes.actor"), cell: (c) => drawPair(c.actor.name, c.actor.kind === "member" ? t(`role.${c.actor.role}`) : t("keys.title")) },
      { label: t("changes.what"), cell: (c) => drawPair(describe(c), c.target) },
      { label: t("changes.outcome"), cell: drawOutcome },
      { label: t("common.actions"), kind: "actions", cell: (c) => drawButton(t("common.view"), () => show(c), { kind: "text", name: "view" }) },
    ];
    const list = await drawList({
      path: "/changes",
      filters: [
        selectField("actor_id", t("changes.actor"), actors.map((actor) => [actor.id, actor.email ?? actor.name]), { optional: true }),
        selectField("area", t("changes.area"), areas.map((area) => [area, wordFor("change_area", area) ?? area]), { optional: true }),
        textField("target", t("changes.target"), { optional: true, max: 64 }),
      ],
      columns,
    });
    fill(root, drawHeading({ title: t("changes.title"), about: t("changes.about") }), list.element);
  },
};
