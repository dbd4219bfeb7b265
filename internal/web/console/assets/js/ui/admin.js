// Requests to the staff's routes. Paths are under /api/v1/admin.

import { Problem, api, persist } from "../lib/api.js";
import { hasMessage, t } from "../lib/text.js";

/** The API's usual complaints about a value, each with its message. */
const complaints = Object.entries({
  empty: /must not be empty$/,
  range: /must be from (?<Low>-?\d+) to (?<High>\d+)$/,
  length: /must be from (?<Low>\d+) to (?<High>\d+) characters$/,
  longest: /must be at most (?<High>\d+) characters$/,
  line: /must be one line/,
  email: /must be an address such as/,
  after: /must be after starts_at$/,
  future: /must be in the future$/,
  category: /must name a category that the shop has$/,
});

/**
 * Puts a refusal into words. One that has no message is given in the API's English, which beats saying nothing.
 * @param {{code: string, field?: string, detail?: string}} refusal
 * @param {string} [label] The name of the field that it is about.
 */
export function wordsFor({ code, field, detail = "" }, label = field) {
  if (hasMessage(`invalid.${field}`)) return t(`invalid.${field}`);
  for (const [name, pattern] of code === "invalid" && label ? complaints : []) {
    const match = pattern.exec(detail);
    if (match) return t(`complaint.${name}`, { Field: label ?? "", ...match.groups });
  }
  if (code !== "invalid" && hasMessage(`refusal.${code}`)) return t(`refusal.${code}`);
  return detail ? t("complaint.unknown", { Detail: detail }) : t("refusal.internal");
}

/**
 * Is api, with refusals in the console's words.
 * @type {typeof api}
 */
export async function request(method, path, body, headers) {
  try {
    return await api(method, path, body, headers);
  } catch (error) {
    if (error instanceof Problem) error.words = wordsFor(error.body);
    throw error;
  }
}

/**
 * Sends one request, and throws a Problem unless it succeeds. A File or Blob goes as it is, and any other body as JSON.
 * @type {typeof api}
 */
export const admin = (method, path, body, headers) => request(method, `/admin${path}`, body, headers);

/**
 * Reads, and tries again while the shop is busy.
 * @param {string} path
 */
export const adminRead = (path) => persist(() => admin("GET", path));

/**
 * Adds to a path's query those values that are not empty.
 * @param {string} path
 * @param {Record<string, unknown>} values
 */
export function withQuery(path, values) {
  const [base, query] = path.split("?");
  const all = new URLSearchParams(query);
  for (const [name, value] of Object.entries(values)) if ((value ?? "") !== "") all.set(name, String(value));
  return all.size > 0 ? `${base}?${all}` : base;
}

/**
 * Reads every page of a short list, such as the merchants.
 * @param {string} path
 * @returns {Promise<any[]>}
 */
export async function adminReadAll(path) {
  const all = [];
  let cursor = "";
  do {
    const { items, next } = await adminRead(withQuery(path, { limit: 1000, cursor }));
    all.push(...items);
    cursor = next;
  } while (cursor);
  return all;
}

/**
 * The address of a route, for a link that downloads.
 * @param {string} path
 */
export const adminURL = (path) => `/api/v1/admin${path}`;
