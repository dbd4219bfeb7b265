import { api, watch } from "../lib/api.js";
import { drawCountdown, everyTick } from "../lib/clock.js";
import { part, parts, say } from "../lib/dom.js";
import { t } from "../lib/text.js";
import { drawStock, phaseOf, spanOf, stateOf } from "../offers.js";

const refreshMs = 4000;

const shelf = part("#shelf");
const span = spanOf(shelf);
const tabs = parts(".tabs a");
const cards = parts("[data-offer]");

/** @type {Map<string | undefined, import("../offers.js").Offer>} */
const offers = new Map();

const selected = tabs.find((tab) => tab.hasAttribute("aria-current"));
if (selected) part(".tabs").scrollLeft = selected.offsetLeft - (part(".tabs").clientWidth - selected.clientWidth) / 2;

everyTick(() => {
  for (const tab of tabs) {
    tab.dataset.phase = phaseOf(spanOf(tab));
    say(part(".phase", tab), t(`phase.${tab.dataset.phase}`));
  }
  const phase = (shelf.dataset.phase = phaseOf(span));
  say(part("#countdown-label"), t(`countdown.${phase}`));
  drawCountdown(part("#countdown"), phase === "upcoming" ? span.starts : span.ends);
  for (const card of cards) {
    const offer = offers.get(card.dataset.offer);
    const state = stateOf(offer, span);
    drawStock(card, offer, state);
    say(part(".button", card), t(state !== "open" ? "portal.view" : card.dataset.mode === "draw" ? "draw.enter" : "buy.open"));
  }
});

watch(refreshMs, async () => {
  const { items } = await api("GET", `/offers?ids=${cards.map((card) => card.dataset.offer).join(",")}`);
  for (const offer of items) offers.set(offer.id, offer);
  return items.some((/** @type {import("../offers.js").Offer} */ offer) => offer.state !== "ended");
});
