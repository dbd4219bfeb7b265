// Publishing a sale, and editing one that has not started.

import { make } from "./lib/dom.js";
import { t } from "./lib/text.js";
import { admin } from "./ui/admin.js";
import { formDialog } from "./ui/dialog.js";
import { checkField, choicesOf, numberField, selectField, textField, timeField } from "./ui/fields.js";
import { fromWallClock, toWallClock, zone } from "./ui/format.js";

/**
 * @typedef {object} Sale
 * @property {string} id
 * @property {string} title
 * @property {string} starts_at
 * @property {string} ends_at
 * @property {number} pay_within_seconds
 * @property {string} guard
 * @property {string} mode
 * @property {boolean} resell
 * @property {boolean} invited_only
 * @property {number} min_account_age_seconds
 * @property {string} public_value_source
 * @property {number} offers
 * @property {number} pending
 */

const hourMs = 3_600_000;

/**
 * A field in a larger unit than the API's seconds. Left alone, it keeps a value that is no whole number of that unit.
 * @param {string} name
 * @param {number} unitSeconds
 * @param {number} seconds
 * @param {{unit: string, min: number, max: number}} options
 */
function spanField(name, unitSeconds, seconds, options) {
  const shown = Math.ceil(seconds / unitSeconds);
  const field = numberField(name, t(`sales.${name}`), { ...options, value: shown, half: true });
  return { ...field, value: () => (field.value() === shown ? seconds : field.value() * unitSeconds) };
}

/**
 * The window of a sale, from whichever fields its kind has.
 * @param {Record<string, any>} values
 */
function windowOf({ kind, day, hour = 0, hours = 24, starts_at, ends_at }) {
  if (kind === "custom") return { starts_at, ends_at };
  const at = (/** @type {number} */ past) => fromWallClock(new Date(Date.parse(`${day}T00:00Z`) + past * hourMs).toISOString().slice(0, 19));
  return { starts_at: at(Number(hour)), ends_at: at(Number(hour) + hours) };
}

/**
 * @param {number} now The shop's time.
 * @param {Sale} [sale]
 * @returns {Promise<any>} The sale, unless the form was given up.
 */
export function editSale(now, sale) {
  const next = toWallClock(now + hourMs);
  const hours = Array.from({ length: 24 }, (_, hour) => /** @type {[string, string]} */ ([String(hour), `${String(hour).padStart(2, "0")}:00`]));
  const kind = selectField("kind", t("sales.kind"), choicesOf("sale_kind", ["hourly", "all_day", "custom"]), { value: sale ? "custom" : "hourly", half: true });
  const day = textField("day", t("sales.day"), { type: "date", value: next.slice(0, 10), half: true, hint: t("common.in_zone", { Zone: zone }) });
  const hour = selectField("hour", t("sales.starts"), hours, { value: String(Number(next.slice(11, 13))), half: true });
  const length = numberField("hours", t("sales.lasts"), { value: 2, min: 1, max: 24, unit: t("sales.hours"), half: true });
  const starts = timeField("starts_at", t("sales.starts"), { value: sale?.starts_at, half: true });
  const ends = timeField("ends_at", t("sales.ends"), { value: sale?.ends_at, half: true });
  const days = numberField("days", t("sales.repeat"), { value: 1, min: 1, max: 92, unit: t("sales.days"), hint: t("sales.repeat_hint"), half: true });
  const source = textField("public_value_source", t("sales.source"), { value: sale?.public_value_source, optional: true, max: 200, hint: t("sales.source_hint") });
  return formDialog({
    title: t(sale ? "sales.edit" : "sales.publish"),
    label: sale ? undefined : t("sales.publish_now"),
    wide: true,
    fields: [
      textField("title", t("sales.name"), { value: sale?.title, max: 200, half: true, placeholder: t("sales.name_example") }),
      kind, day, starts, ends, days, hour, length,
      make("h3", { className: "part" }, t("sales.rules")),
      selectField("mode", t("sales.mode"), choicesOf("sale_mode", ["race", "draw"]), { value: sale?.mode, half: true }),
      selectField("guard", t("sales.guard"), choicesOf("sale_guard", ["captcha", "ticket", "none"]), { value: sale?.guard, half: true }),
      source,
      spanField("pay_within_seconds", 60, sale?.pay_within_seconds ?? 900, { unit: t("sales.minutes"), min: 1, max: 10080 }),
      spanField("min_account_age_seconds", 86400, sale?.min_account_age_seconds ?? 0, { unit: t("sales.days"), min: 0, max: 3650 }),
      checkField("resell", t("sales.resell"), { value: sale?.resell ?? true }),
      checkField("invited_only", t("sales.invited_only"), { value: sale?.invited_only }),
    ],
    onChange(values) {
      kind.element.hidden = days.element.hidden = Boolean(sale);
      day.element.hidden = values.kind === "custom";
      hour.element.hidden = length.element.hidden = values.kind !== "hourly";
      starts.element.hidden = ends.element.hidden = values.kind !== "custom";
      source.element.hidden = values.mode !== "draw";
    },
    submit(values) {
      const body = { ...values, ...windowOf({ ...values, kind: kind.value() }), kind: undefined, day: undefined, hour: undefined, hours: undefined };
      return sale ? admin("PUT", `/sales/${sale.id}`, body) : admin("POST", "/sales", body);
    },
  });
}
