import { claim, unfinished } from "../claim.js";
import { Draw } from "../draw.js";
import { Problem, api, explain, loginLink, refused, watch } from "../lib/api.js";
import { drawCountdown, everyTick, syncClock } from "../lib/clock.js";
import { find, part, say } from "../lib/dom.js";
import { startGallery } from "../lib/parts.js";
import { link, moment, t } from "../lib/text.js";
import { drawStock, phaseOf, spanOf, stateOf } from "../offers.js";
import { Standing } from "../standing.js";

const refreshMs = 2000;

const root = part("#offer");
const { offer: id = "", guard = "" } = root.dataset;
const isDraw = root.dataset.mode === "draw";
const span = spanOf(root);
const form = find("#buy-form", HTMLFormElement);
const button = find("#buy", HTMLButtonElement);
const dialog = find("#result", HTMLDialogElement);
const next = find("#result-next", HTMLAnchorElement);

/** @type {import("../offers.js").Offer | undefined} */
let offer;
let claiming = false;
let joining = false;
/** @type {import("../offers.js").State} What the buyer sees, and so what they mean by a press. */
let shownState = "upcoming";

const standing = new Standing({ offer: id, guard, isDraw });
const draw = isDraw ? new Draw(id, () => phaseOf(span) === "ended", () => standing.refresh()) : undefined;

/**
 * What the main button says, and what pressing it does, if anything.
 * @param {import("../offers.js").State} state
 * @returns {[string, ((quantity: number) => Promise<void>)?]}
 */
function mainAction(state) {
  if (claiming) return ["buy.claiming"];
  if (isDraw && state === "ended") return ["draw.over"];
  if (isDraw && standing.place) return ["draw.entered"];
  if (state === "open") return isDraw ? ["draw.enter", join] : ["buy.open", buy];
  if (state !== "held" && state !== "sold_out") return [`buy.${state}`];
  return standing.place?.status === "waiting" ? ["line.joined"] : ["line.join", join];
}

everyTick(() => {
  const state = (shownState = stateOf(offer, span));
  const phase = state === "ended" || state === "upcoming" ? state : "live";
  root.dataset.phase = phase;
  say(part("#countdown-label"), t(`countdown.${phase}`));
  drawCountdown(part("#countdown"), phase === "upcoming" ? span.starts : span.ends);
  drawStock(root, offer, state);
  const [label, action] = mainAction(state);
  button.disabled = joining || !action;
  say(button, t(label));
  standing.draw(state);
  draw?.draw(standing.place?.entry);
});

watch(refreshMs, async () => {
  const first = !offer;
  offer = await api("GET", `/offers/${id}`);
  // Nobody has a place before the start, nor waits in a race that is open.
  if (first && offer?.state !== "upcoming" && (isDraw || offer?.state !== "open")) standing.refresh();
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

/** @param {number} quantity */
async function join(quantity) {
  joining = button.disabled = true;
  await standing.join(quantity).catch((error) => lose(error, t("line.failed")));
  joining = false;
  part("#standing").scrollIntoView({ block: "center" });
}

/**
 * @param {unknown} error
 * @param {string} [title]
 */
function lose(error, title = t("result.lost")) {
  if (!(error instanceof Problem)) throw error;
  if (error.code === "unauthorized") location.assign(loginLink());
  else if (error.body.order_id) show("won", t("result.already"), explain(error), error.body.order_id);
  else if (error.passing) show("lost", t("result.unknown"), `${explain(error)} ${t("result.safe_to_repeat")}`);
  else if (error.body.until) show("lost", title, `${explain(error)} ${t("refusal.until", { Time: moment(error.body.until) })}`);
  else show("lost", title, explain(error));
  if (error.code === "not_started") syncClock().catch(() => {});
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const [, action] = mainAction(shownState);
  if (!joining) action?.(Number(new FormData(form).get("quantity") ?? 1));
});

part("#leave").addEventListener("click", () => standing.leave().catch((error) => lose(error, t("line.failed"))));

startGallery();

const resumed = unfinished({ offer: id });
if (resumed) buy(resumed);

// Buying never waits for this, which a busy shop sheds.
api("GET", "/me").catch((error) => {
  find("#login-hint a", HTMLAnchorElement).href = loginLink();
  part("#login-hint").hidden = !refused(error, "unauthorized");
});
