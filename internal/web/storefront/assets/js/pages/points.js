import { load } from "../lib/actions.js";
import { read } from "../lib/api.js";
import { make, part, say } from "../lib/dom.js";
import { fillList } from "../lib/lists.js";
import { link, moment, t, yuan } from "../lib/text.js";

/** @param {{kind: string, delta: number, reason?: string, order_id?: string, created_at: string}} entry */
function drawEntry(entry) {
  const what = entry.reason ?? t(`entry.${entry.kind}`);
  const title = entry.order_id ? make("a", { href: link(`/orders/${entry.order_id}`) }, `${what} ›`) : what;
  return make(
    "li",
    { className: "card row" },
    make("span", { className: "place" }, make("strong", {}, title), make("span", {}, moment(entry.created_at))),
    make("strong", { className: entry.delta > 0 ? "delta gain" : "delta" }, `${entry.delta > 0 ? "+" : "−"}${Math.abs(entry.delta)}`),
  );
}

load(async () => {
  const [me] = await Promise.all([read("/me"), fillList(part("#ledger"), "/me/points", drawEntry)]);
  say(part("#points-balance"), String(me.points));
  say(part("#worth"), t("points.worth", { Amount: yuan(me.points) }));
  say(part("#owed"), me.points_owed ? t("points.owed", { Count: me.points_owed }) : "");
});
