import { claim, unfinished } from "../claim.js";
import { Problem, api, explain, loginLink, refused, watch } from "../lib/api.js";
import { drawCountdown, everyTick, syncClock } from "../lib/clock.js";
import { find, part, say } from "../lib/dom.js";
import { startGallery } from "../lib/parts.js";
import { link, t } from "../lib/text.js";
import { drawStock, phaseOf, spanOf, stateOf } from "../offers.js";

const refreshMs = 2000;

const root = part("#offer");
const { offer: id = "", guard = "" } = root.dataset;
const span = spanOf(root);
const form = find("#buy-form", HTMLFormElement);
const button = find("#buy", HTMLButtonElement);
const dialog = find("#result", HTMLDialogElement);
const next = find("#result-next", HTMLAnchorElement);

/** @type {import("../offers.js").Offer | undefined} */
let offer;
let claiming = false;

everyTick(() => {
  const state = stateOf(offer, span);
  const phase = state === "ended" || state === "upcoming" ? state : "live";
  root.dataset.phase = phase;
  say(part("#countdown-label"), t(`countdown.${phase}`));
  drawCountdown(part("#countdown"), phase === "upcoming" ? span.starts : span.ends);
  drawStock(root, offer, state);
  button.disabled = claiming || state !== "open";
  say(button, t(claiming ? "buy.claiming" : `buy.${state}`));
});

watch(refreshMs, async () => {
  offer = await api("GET", `/offers/${id}`);
  return offer?.state !== "ended" || phaseOf(span) !== "ended";
});

/**
 * @param {"waiting" | "won" | "lost"} outcome
 * @param {string} title
 * @param {string} detail
 * @param {string} [order]
 */
function show(outcome, title, detail, order) {
  dialog.dataset.outcome = outcome;
  say(part("h2", dialog), title);
  say(part("p", dialog), detail);
  next.hidden = !order;
  if (!dialog.open) dialog.showModal();
  if (order) {
    next.href = link(`/orders/${order}`);
    next.focus();
  }
}

/** @param {number} quantity */
async function buy(quantity) {
  claiming = button.disabled = true;
  try {
    const order = await claim({ offer: id, guard, quantity }, (stage) => show("waiting", t("result.waiting"), t(`result.${stage}`)));
    show("won", t("result.won"), t("result.pay_in_time"), order);
  } catch (error) {
    lose(error);
  }
  claiming = false;
}

/** @param {unknown} error */
function lose(error) {
  if (!(error instanceof Problem)) throw error;
  if (error.code === "unauthorized") location.assign(loginLink());
  else if (error.body.order_id) show("won", t("result.already"), explain(error), error.body.order_id);
  else if (error.passing) show("lost", t("result.unknown"), `${explain(error)} ${t("result.safe_to_repeat")}`);
  else show("lost", t("result.lost"), explain(error));
  if (error.code === "not_started") syncClock().catch(() => {});
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!claiming) buy(Number(new FormData(form).get("quantity") ?? 1));
});

startGallery();

const resumed = unfinished({ offer: id });
if (resumed) buy(resumed);

// Buying never waits for this, which a busy shop sheds.
api("GET", "/me").catch((error) => {
  find("#login-hint a", HTMLAnchorElement).href = loginLink();
  part("#login-hint").hidden = !refused(error, "unauthorized");
});
