// One SKU is always chosen, and the address bar names it.

import { callCart, maxQuantity } from "../cart.js";
import { onPress } from "../lib/actions.js";
import { api, refused, watch } from "../lib/api.js";
import { drawCountdown, everyTick } from "../lib/clock.js";
import { find, make, part, parts, refill, say } from "../lib/dom.js";
import { drawStepper, showPicture, startGallery } from "../lib/parts.js";
import { link, price, t } from "../lib/text.js";
import { phaseOf } from "../offers.js";

/** @typedef {{id: string, price: number, state: string, starts_at: string, ends_at: string}} Deal */
/** @typedef {{id: string, code: string, price: number, available: number, units_sold: number, options?: Record<string, string>, picture?: string, offer?: Deal}} SKU */

const refreshMs = 10_000;
const toastMs = 2500;

const root = part("#product");
const add = find("#add-to-cart", HTMLButtonElement);
const buy = find("#buy-now", HTMLButtonElement);
const chips = /** @type {HTMLButtonElement[]} */ (parts("[data-option]"));

/** @type {{skus: SKU[], pictures?: string[]}} */
let product = { skus: [] };
/** @type {SKU | undefined} */
let sku;
let quantity = 1;
let drawnLimit = NaN;
let toastTimer = 0;

/**
 * How many of the chosen options, one aside, a SKU does not have.
 * @param {SKU} other
 * @param {string} [aside]
 */
const distance = (other, aside) => Object.entries(sku?.options ?? {}).filter(([name, value]) => name !== aside && other.options?.[name] !== value).length;

/**
 * The SKU with a chip's value that keeps most of the other choices.
 * @param {HTMLElement} chip
 */
function nearest({ dataset: { option = "", value } }) {
  const having = product.skus.filter((each) => each.options?.[option] === value);
  return having.sort((a, b) => distance(a, option) - distance(b, option) || Math.sign(b.available) - Math.sign(a.available)).at(0);
}

function drawOptions() {
  for (const chip of chips) {
    const { option = "", value } = chip.dataset;
    const target = nearest(chip);
    // An impossible pair can still be pressed, or some SKUs could never be reached.
    const impossible = !target || distance(target, option) > 0;
    chip.disabled = !target;
    chip.ariaPressed = String(sku?.options?.[option] === value);
    chip.classList.toggle("impossible", impossible);
    chip.classList.toggle("gone", !impossible && target?.available === 0);
    chip.title = impossible ? t("product.impossible") : "";
  }
  // SKUs that no option tells from this one go by their codes.
  const alike = product.skus.filter((each) => Object.entries(each.options ?? {}).every(([name, value]) => sku?.options?.[name] === value));
  part("#models").hidden = alike.length < 2;
  refill(
    part("#models .chips"),
    ...alike.map((each) => make("button", { id: `model-${each.id}`, className: "chip", ariaPressed: String(each === sku), onclick: () => choose(each) }, each.code)),
  );
}

function draw() {
  drawOptions();
  const limit = Math.min(sku?.available ?? 0, maxQuantity);
  add.disabled = buy.disabled = limit === 0;
  quantity = Math.max(1, Math.min(quantity, limit));
  // Drawing it again would drop what is being typed.
  if (limit !== drawnLimit) refill(part("#quantity"), drawStepper({ id: "units", value: quantity, min: 1, max: limit }, (count) => (quantity = count)));
  drawnLimit = limit;
  root.dataset.sku = sku?.id ?? "";
  if (!sku) {
    say(part("#availability"), t("cart.delisted"));
    return;
  }
  say(part("#price"), price(sku.price));
  say(part("#sold"), sku.units_sold > 0 ? t("product.sold", { Count: sku.units_sold }) : "");
  say(part("#availability"), limit > 0 ? t("product.in_stock", { Count: sku.available }) : t("product.none_left"));
}

/** @param {SKU | undefined} chosen */
function choose(chosen) {
  sku = chosen;
  if (sku) {
    history.replaceState(null, "", `?sku=${sku.id}`);
    showPicture(sku.picture ?? product.pictures?.[0]);
  }
  draw();
}

everyTick(() => {
  const offer = sku?.offer;
  const span = { starts: Date.parse(offer?.starts_at ?? ""), ends: Date.parse(offer?.ends_at ?? "") };
  const phase = phaseOf(span);
  const deal = part("#deal");
  deal.hidden = !offer || phase === "ended";
  if (!offer) return;
  deal.dataset.phase = phase;
  find("a", HTMLAnchorElement, deal).href = link(`/offers/${offer.id}`);
  say(part("#deal-state"), t(["open", "upcoming"].includes(offer.state) ? `deal.${phase}` : `deal.${offer.state}`));
  say(part("#deal-price"), `${price(offer.price)} ›`);
  say(part("#countdown-label"), t(`countdown.${phase}`));
  drawCountdown(part("#countdown"), phase === "upcoming" ? span.starts : span.ends);
});

for (const chip of chips) chip.addEventListener("click", () => chip.ariaPressed === "true" || choose(nearest(chip)));
buy.addEventListener("click", () => location.assign(link(`/checkout?sku=${sku?.id}&quantity=${quantity}`)));
onPress(add, async () => {
  await callCart("POST", "/items", { sku_id: sku?.id, quantity });
  say(part("#toast"), t("product.added"));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => say(part("#toast"), ""), toastMs);
});
add.disabled = true;
startGallery();

watch(refreshMs, async () => {
  product = await api("GET", `/products/${root.dataset.product}`).catch((error) => {
    if (refused(error, "not_found")) return { skus: [] };
    throw error;
  });
  const wanted = new URLSearchParams(location.search).get("sku");
  const latest = product.skus.find(({ id }) => id === wanted);
  if (sku) {
    sku = latest;
    draw();
  } else {
    choose(latest ?? (root.dataset.sku === undefined ? (product.skus.find(({ available }) => available > 0) ?? product.skus[0]) : undefined));
  }
});
