// Words, money and times, in the page's language and the shop's time zone.

const { lang, dataset } = document.documentElement;

/** @type {{default: Record<string, string>}} */
const { default: messages } = await import(`../messages/${dataset.language}.js`);

/** @param {string} id */
export const hasMessage = (id) => Object.hasOwn(messages, id);

/**
 * @param {string} id
 * @param {Record<string, string | number>} [values]
 */
export function t(id, values = {}) {
  return (messages[id] ?? id).replace(/\{\{\.(\w+)\}\}/g, (_, name) => String(values[name]));
}

/**
 * The address of another page: of the storefront in this page's language, or of the console.
 * @param {string} path
 */
export const link = (path) => `${dataset.base ?? `/${dataset.language}`}${path}`;

const yearSeconds = 365 * 86400;

/**
 * Has the server pick a language from now on, where the path names none.
 * @param {string} code
 */
export function rememberLanguage(code) {
  document.cookie = `flashmall_language=${code}; Path=/; Max-Age=${yearSeconds}; SameSite=Lax`;
}

/** @param {number} fen */
export const yuan = (fen) => `¥${Math.trunc(fen / 100)}.${String(fen % 100).padStart(2, "0")}`;

/**
 * Is yuan without the decimals of a whole amount, for a price tag.
 * @param {number} fen
 */
export const price = (fen) => yuan(fen).replace(/\.00$/, "");

const moments = new Intl.DateTimeFormat(lang, { dateStyle: "medium", timeStyle: "short", hourCycle: "h23", timeZone: dataset.zone });

/** @param {string} time RFC 3339 */
export const moment = (time) => moments.format(new Date(time));
