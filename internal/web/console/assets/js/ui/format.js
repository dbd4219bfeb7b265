// Counts, money and times, to read and to type. Times are in the shop's zone, whatever the device's.

import { make } from "../lib/dom.js";

const { lang, dataset } = document.documentElement;

/** @param {number} number */
export const count = (number) => number.toLocaleString(lang);

const amounts = new Intl.NumberFormat(lang, { style: "currency", currency: "CNY", currencyDisplay: "narrowSymbol" });

/**
 * Such as ¥1,299.00.
 * @param {number} fen
 */
export const money = (fen) => amounts.format(fen / 100);

/** Yuan as people type them: 9.9, ¥1,299.00. */
export const yuanPattern = String.raw`\s*[¥￥]?\s*(\d{1,12}|\d{1,3}(?:,\d{3}){1,3})(?:\.(\d{0,2}))?\s*`;

/**
 * Reads typed yuan as fen, or undefined when the text is no amount.
 * @param {string} text
 */
export function toFen(text) {
  const match = new RegExp(`^${yuanPattern}$`).exec(text);
  return match ? Number(match[1].replaceAll(",", "") + (match[2] ?? "").padEnd(2, "0")) : undefined;
}

/**
 * Is the inverse of toFen.
 * @param {number} fen
 */
export const toYuan = (fen) => (fen / 100).toFixed(2);

const clock = new Intl.DateTimeFormat("en", {
  timeZone: dataset.zone, timeZoneName: "shortOffset", hourCycle: "h23",
  year: "numeric", month: "2-digit", day: "2-digit", hour: "2-digit", minute: "2-digit", second: "2-digit",
});

/** @param {string | number} time */
const partsOf = (time) => Object.fromEntries(clock.formatToParts(new Date(time)).map(({ type, value }) => [type, value]));

/** The shop's time zone, such as Asia/Shanghai. */
export const zone = dataset.zone ?? "";

/**
 * What the shop's clocks show at a moment, as 2027-03-01T10:00:00.
 * @param {string | number} time RFC 3339, or milliseconds.
 */
export function toWallClock(time) {
  const p = partsOf(time);
  return `${p.year.padStart(4, "0")}-${p.month}-${p.day}T${p.hour}:${p.minute}:${p.second}`;
}

/**
 * Is the inverse of toWallClock, and gives RFC 3339.
 * @param {string} text
 */
export function fromWallClock(text) {
  const shown = Date.parse(`${text}Z`);
  const correct = (/** @type {number} */ guess) => guess + shown - Date.parse(`${toWallClock(guess)}Z`);
  // The second round is for an offset that changes between the guess and the answer.
  return new Date(correct(correct(shown))).toISOString();
}

/**
 * @param {string | number} time
 * @param {boolean} [seconds]
 */
const dayAndTime = (time, seconds) => toWallClock(time).replace("T", " ").slice(0, seconds ? 19 : 16);

/**
 * Such as 2027-03-01 10:00 GMT+8.
 * @param {string | number} time
 * @param {boolean} [seconds]
 */
export const when = (time, seconds) => `${dayAndTime(time, seconds)} ${partsOf(time).timeZoneName}`;

/**
 * @param {string} text
 * @param {string} time
 */
const withZone = (text, time) => make("time", { dateTime: time, title: zone }, text, " ", make("small", {}, partsOf(time).timeZoneName));

/**
 * Is when as an element, or a dash for no time.
 * @param {string | undefined} time
 * @param {boolean} [seconds]
 */
export const drawTime = (time, seconds) => (time ? withZone(dayAndTime(time, seconds), time) : "—");

/**
 * Such as 2027-03-01 10:00 – 12:00 GMT+8.
 * @param {string} from
 * @param {string} to
 */
export function drawSpan(from, to) {
  const [start, end] = [dayAndTime(from), dayAndTime(to)];
  return withZone(`${start} – ${end.slice(start.slice(0, 10) === end.slice(0, 10) ? 11 : 0)}`, to);
}
