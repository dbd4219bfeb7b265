// What the live view, the report and the look-up have in common.

import { make } from "../lib/dom.js";
import { hasMessage, t } from "../lib/text.js";
import { count } from "../ui/format.js";
import { drawBars, drawShares } from "./charts.js";

/** @typedef {{id: string, title: string, starts_at: string, ends_at: string, guard: string}} Sale */
/** @typedef {Record<"views" | "captchas" | "tickets" | "claims" | "accepted" | "refused" | "p50_ms" | "p99_ms", number>} Traffic */
/** @typedef {Traffic & {won: number, paid: number}} Funnel */
/** @typedef {{stage: string, code: string, count: number}} Reason */
/** @typedef {Record<"quota" | "available" | "held" | "sold" | "returned", number>} Units */

/**
 * Leaves out the steps that a sale's guard does not have.
 * @param {Funnel} funnel
 * @param {Sale} sale
 */
export function drawFunnel(funnel, { guard }) {
  const steps = /** @type {const} */ (["views", "captchas", "tickets", "claims", "won", "paid"]);
  const absent = { none: ["captchas", "tickets"], ticket: ["captchas"] }[guard] ?? [];
  return drawBars(steps.filter((name) => !absent.includes(name)).map((name) => ({
    name, label: t(`funnel.${name}`), value: funnel[name], colour: name === "won" || name === "paid" ? "green" : "blue",
  })));
}

/** @param {string} code */
export const nameOfRefusal = (code) => (hasMessage(`live_answer.${code}`) ? t(`live_answer.${code}`) : code);

/** @param {Reason[]} reasons */
export function drawRefusals(reasons) {
  const maxShown = 8;
  if (reasons.length === 0) return make("p", { className: "muted" }, t("live.no_refusals"));
  return drawBars(reasons.slice(0, maxShown).map(({ stage, code, count: value }) => ({
    name: code, value, label: make("span", {}, nameOfRefusal(code), " ", make("small", {}, t(`live_stage.${stage}`))),
    colour: code === "busy" || code === "internal" ? "red" : "amber",
  })));
}

/** @param {Units} units */
export const drawUnits = (units) =>
  drawShares([
    { label: t("live_units.sold"), colour: "green", value: units.sold },
    { label: t("live_units.held"), colour: "amber", value: units.held },
    { label: t("live_units.available"), colour: "blue", value: units.available },
    { label: t("live_units.returned"), colour: "grey", value: units.returned },
  ]);

/**
 * A length of time, in the largest unit that suits it.
 * @param {number} ms
 */
export function lasting(ms) {
  const units = /** @type {const} */ ([["hours", 3_600_000], ["minutes", 60_000], ["seconds", 1000]]);
  const [unit, size] = units.find(([name, length]) => ms >= (name === "seconds" ? 1 : 2) * length) ?? ["ms", 1];
  return t(`lasting.${unit}`, { Count: count(Number((ms / size).toPrecision(3))) });
}

/** @param {number} share From 0 to 1. */
export const percent = (share) => share.toLocaleString(document.documentElement.lang, { style: "percent", maximumFractionDigits: 1 });
