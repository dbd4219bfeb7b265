// The fields of forms and of lists' filters. Each gives its value as the API takes it.

import { onPress, report } from "../lib/actions.js";
import { fill, make } from "../lib/dom.js";
import { drawPicture } from "../lib/parts.js";
import { t } from "../lib/text.js";
import { admin } from "./admin.js";
import { fromWallClock, toFen, toWallClock, toYuan, yuanPattern, zone } from "./format.js";
import { drawActions } from "./parts.js";

/**
 * @typedef {object} Field Any object like this can stand in a form.
 * @property {string} name Its name in the API.
 * @property {string} label
 * @property {HTMLElement} element While it is hidden, it is neither checked nor sent.
 * @property {() => any} value Undefined leaves it out of the request.
 * @property {(value: any) => void} [set]
 */

/**
 * @template T
 * @typedef {object} Options
 * @property {T} [value]
 * @property {boolean} [optional] A field is required unless it says so.
 * @property {string} [hint]
 * @property {boolean} [half] Two such fields share a row.
 */

/**
 * @param {string} name
 * @param {string} label
 * @param {Options<any>} options
 * @param {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} control
 * @param {{read: (text: string) => any, write?: (value: any) => string, unit?: string}} kind
 */
function field(name, label, { value, optional, hint, half }, control, { read, write = String, unit }) {
  Object.assign(control, { name, required: !optional });
  const element = make("label", { className: half ? "field half" : "field" },
    make("span", { className: "label" }, label, optional && make("small", {}, t("common.optional"))),
    unit ? make("span", { className: "with-unit" }, control, make("span", {}, unit)) : control,
    hint && make("small", { className: "hint" }, hint));
  const set = (/** @type {unknown} */ given) => void (control.value = (given ?? "") === "" ? "" : write(given));
  if (value !== undefined) set(value);
  return { name, label, element, control, set, value: () => read(control.value) };
}

/**
 * @template T
 * @param {(text: string) => T} read
 */
const unlessEmpty = (read) => (/** @type {string} */ text) => (text === "" ? undefined : read(text));

/**
 * Text, trimmed unless it is a password. Empty text is sent as "".
 * @param {string} name
 * @param {string} label
 * @param {Options<string> & {type?: "text" | "email" | "password" | "url" | "date" | "time", autocomplete?: AutoFill, max?: number, lines?: number, placeholder?: string}} [options]
 */
export function textField(name, label, options = {}) {
  const { type = "text", autocomplete = "off", max, lines, placeholder = "" } = options;
  const control = lines ? make("textarea", { rows: lines, placeholder }) : make("input", { type, autocomplete, placeholder });
  if (max) control.maxLength = max;
  return field(name, label, options, control, { read: (text) => (type === "password" ? text : text.trim()) });
}

/**
 * A whole number.
 * @param {string} name
 * @param {string} label
 * @param {Options<number> & {min?: number, max?: number, unit?: string}} [options]
 */
export function numberField(name, label, options = {}) {
  const control = make("input", { type: "number", min: String(options.min ?? ""), max: String(options.max ?? "") });
  return field(name, label, options, control, { read: unlessEmpty(Number), unit: options.unit });
}

/**
 * Typed in yuan; its value is in fen.
 * @param {string} name
 * @param {string} label
 * @param {Options<number>} [options]
 */
export function moneyField(name, label, options = {}) {
  const control = make("input", { inputMode: "decimal", autocomplete: "off", pattern: yuanPattern, title: t("common.money_format"), placeholder: "0.00" });
  return field(name, label, options, control, { read: toFen, write: toYuan, unit: t("common.yuan") });
}

/**
 * Typed in the shop's zone; its value is RFC 3339.
 * @param {string} name
 * @param {string} label
 * @param {Options<string>} [options]
 */
export function timeField(name, label, options = {}) {
  const control = make("input", { type: "datetime-local", max: "9998-12-31T23:59" });
  const hint = options.hint ?? t("common.in_zone", { Zone: zone });
  return field(name, label, { ...options, hint }, control, { read: unlessEmpty(fromWallClock), write: (time) => toWallClock(time).slice(0, 16) });
}

/**
 * One of some choices. When optional it starts with an empty one, which is not sent.
 * @param {string} name
 * @param {string} label
 * @param {[value: string, label: string][]} choices
 * @param {Options<string> & {none?: string}} [options] none labels the empty choice.
 */
export function selectField(name, label, choices, options = {}) {
  const none = options.optional && new Option(options.none ?? t("common.all"), "");
  const control = make("select", {}, none, ...choices.map(([value, text]) => new Option(text, value)));
  return field(name, label, options, control, { read: unlessEmpty(String) });
}

/**
 * Choices whose labels are the messages prefix.VALUE.
 * @param {string} prefix
 * @param {readonly string[]} values
 * @returns {[string, string][]}
 */
export const choicesOf = (prefix, values) => values.map((value) => [value, t(`${prefix}.${value}`)]);

/**
 * @param {string} name
 * @param {string} label
 * @param {Options<boolean>} [options]
 */
export function checkField(name, label, { value = false, hint } = {}) {
  const control = make("input", { type: "checkbox", name, checked: value });
  const element = make("label", { className: "tick" }, control, make("span", {}, label, hint && make("small", { className: "hint" }, hint)));
  return { name, label, element, control, value: () => control.checked, set: (/** @type {unknown} */ on) => void (control.checked = String(on) === "true") };
}

/**
 * One picture, uploaded as soon as it is chosen. Its value is the picture's URL, or "".
 * @param {string} name
 * @param {string} label
 * @param {Options<string>} [options]
 * @returns {Field}
 */
export function pictureField(name, label, { value = "", hint } = {}) {
  const shown = make("div", {});
  const alert = make("p", { className: "alert", role: "alert" });
  const file = make("input", { type: "file", name, accept: "image/jpeg,image/png,image/gif,image/webp", hidden: true });
  const choose = make("button", { type: "button", className: "button quiet", onclick: () => file.click() }, t("common.upload"));
  const remove = onPress(make("button", { type: "button", className: "text-button danger" }, t("common.remove")), async () => set(""));
  /** @param {string} url */
  function set(url) {
    value = url;
    remove.hidden = !url;
    fill(alert);
    fill(shown, drawPicture(url));
  }
  file.addEventListener("change", async () => {
    choose.disabled = true;
    await admin("POST", "/pictures", file.files?.[0]).then((picture) => set(picture.url), (error) => report(error, alert));
    choose.disabled = false;
    file.value = "";
  });
  set(value);
  const element = make("div", { className: "field" }, make("span", { className: "label" }, label),
    make("div", { className: "one-picture" }, shown, drawActions(choose, remove), file), hint && make("small", { className: "hint" }, hint), alert);
  return { name, label, element, set, value: () => value };
}
