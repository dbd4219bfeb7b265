// The rehearsals that are running.

import { fill, make } from "../lib/dom.js";
import { t } from "../lib/text.js";
import { admin } from "../ui/admin.js";
import { toast } from "../ui/dialog.js";
import { count, drawTime } from "../ui/format.js";
import { drawActions, drawBadge, drawButton, drawLink } from "../ui/parts.js";
import { eachSecond } from "./poll.js";

/** @typedef {{id: string, buyers: number, starts_at: string}} Rehearsal */

/**
 * A card for each, from now on.
 * @param {string} [watched] The one that the page shows.
 */
export function drawRehearsals(watched) {
  const element = make("div", { className: "stack", id: "rehearsals", hidden: true });
  /** @param {Rehearsal} rehearsal */
  const drawOne = ({ id, buyers, starts_at: start }) =>
    make("div", { className: "card row" },
      make("p", {}, drawBadge(t("rehearsal.running"), "info"), " ", t("rehearsal.crowd", { Count: count(buyers) }), " · ", drawTime(start, true)),
      drawActions(
        id !== watched && drawLink(`/live/rehearsal/${id}`, t("rehearsal.watch")),
        drawButton(t("rehearsal.stop"), () => admin("DELETE", `/rehearsals/${id}`).then(() => toast(t("rehearsal.stopped"))), { name: "stop" })));
  let drawn = "";
  eachSecond(() => "/rehearsals", (/** @type {{items: Rehearsal[]}} */ { items }) => {
    const ids = items.map((each) => each.id).join();
    if (ids !== drawn) fill(element, ...items.map(drawOne));
    [drawn, element.hidden] = [ids, items.length === 0];
  });
  return element;
}
