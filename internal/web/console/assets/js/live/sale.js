// One sale's part of the live view.

import { fill, make } from "../lib/dom.js";
import { t } from "../lib/text.js";
import { count } from "../ui/format.js";
import { drawCard } from "../ui/parts.js";
import { drawFigures, drawLines } from "./charts.js";
import { drawFunnel, drawRefusals, drawUnits, lasting } from "./crowd.js";
import { drawOffers } from "./offers.js";
import { lastTwoMinutes, nowAndPeak } from "./pulse.js";

/**
 * @typedef {object} View
 * @property {import("./crowd.js").Sale} sale
 * @property {import("./crowd.js").Funnel} funnel
 * @property {import("./crowd.js").Reason[]} refusals
 * @property {import("./crowd.js").Units} units
 * @property {import("./crowd.js").Traffic[]} seconds
 * @property {import("./offers.js").Offer[]} offers
 * @property {string} [next]
 */

/** @param {boolean} controls */
export function drawSale(controls) {
  const [figures, traffic, latency, funnel, refusals, units] = Array.from({ length: 6 }, () => make("div", {}));
  funnel.id = "funnel";
  refusals.id = "refusals";
  const offers = drawOffers(controls);

  /** @param {View} view */
  function show(view) {
    const series = (/** @type {keyof View["seconds"][0]} */ name) => view.seconds.map((second) => second[name]);
    const { claims, won, p50_ms: median, p99_ms: slow } = view.funnel;
    fill(figures, drawFigures(
      ["claims", t("funnel.claims"), count(claims), t("live.each_second", { Count: count(series("claims").at(-1) ?? 0) })],
      ["won", t("funnel.won"), count(won), t("live.of_quota", { Count: count(view.units.quota) })],
      ["available", t("live_units.available"), count(view.units.available), `${t("live_units.held")} ${count(view.units.held)}`],
      ["sold", t("live_units.sold"), count(view.units.sold)],
      ["latency", t("live.p99"), slow > 0 ? lasting(slow) : "—", median > 0 && `${t("live.p50")} ${lasting(median)}`]));
    fill(traffic, drawLines([
      { label: t("funnel.views"), colour: "blue", values: series("views") },
      { label: t("live.refused"), colour: "amber", values: series("refused") },
      { label: t("live.accepted"), colour: "green", values: series("accepted") },
    ], { marks: lastTwoMinutes(), legend: nowAndPeak }));
    fill(latency, drawLines([
      { label: t("live.p99"), colour: "red", values: series("p99_ms") },
      { label: t("live.p50"), colour: "blue", values: series("p50_ms") },
    ], { marks: lastTwoMinutes(), format: lasting, legend: (values) => t("live.peak", { Peak: lasting(Math.max(...values)) }) }));
    fill(funnel, drawFunnel(view.funnel, view.sale));
    fill(refusals, drawRefusals(view.refusals));
    fill(units, drawUnits(view.units));
    offers.show(view);
  }
  return {
    top: [figures, drawCard("", units), offers.element],
    cards: [drawCard(t("live.traffic"), traffic), drawCard(t("live.latency"), latency), drawCard(t("live.funnel"), funnel), drawCard(t("live.refusals"), refusals)],
    show,
    cursor: offers.cursor,
  };
}
