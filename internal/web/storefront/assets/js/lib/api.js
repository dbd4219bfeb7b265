// The JSON API. The browser's cookie says who is calling.

import { hasMessage, link, t } from "./text.js";

/** A refusal. Its status is 0 when no answer came. */
export class Problem extends Error {
  /**
   * @param {number} status
   * @param {{code: string, field?: string, until?: string, order_id?: string, claim_id?: string, sku_id?: string, price?: number, total?: number, available?: number, points?: number}} body
   * @param {number} [retryAfterMs]
   */
  constructor(status, body, retryAfterMs = 0) {
    super(body.code);
    this.status = status;
    this.code = body.code;
    this.body = body;
    this.retryAfterMs = retryAfterMs;
    /** What to say of it, when its code alone says too little. */
    this.words = "";
  }

  /** Whether the same request may do better later. */
  get passing() {
    return this.status === 0 || this.status === 408 || this.status === 429 || this.status >= 500;
  }
}

/**
 * Puts a failure into the buyer's words.
 * @param {unknown} error
 */
export function explain(error) {
  if (!(error instanceof Problem)) throw error;
  return error.words || t([`invalid.${error.body.field}`, `refusal.${error.code}`].find(hasMessage) ?? "refusal.internal");
}

/**
 * @param {unknown} error
 * @param {string} code
 */
export const refused = (error, code) => error instanceof Problem && error.code === code;

const answerWithinMs = 30_000;
const uploadWithinMs = 600_000;

/**
 * Sends one request to any URL, and throws a Problem unless it succeeds. A file goes as it is, and any other body as JSON.
 * @param {string} method
 * @param {string} url
 * @param {unknown} [body]
 * @param {Record<string, string>} [headers]
 * @returns {Promise<any>}
 */
export async function send(method, url, body, headers = {}) {
  const file = body instanceof Blob;
  let response, reply;
  try {
    response = await fetch(url, {
      method,
      headers: body === undefined || file ? headers : { "Content-Type": "application/json", ...headers },
      body: file ? body : JSON.stringify(body),
      signal: AbortSignal.timeout(file ? uploadWithinMs : answerWithinMs),
    });
    // A proxy refuses in HTML.
    reply = response.headers.get("Content-Type")?.includes("json") ? await response.json() : undefined;
  } catch {
    throw new Problem(0, { code: "offline" });
  }
  if (response.ok) return reply;
  const code = response.status === 429 ? "rate_limited" : "busy";
  throw new Problem(response.status, reply ?? { code }, 1000 * (Number(response.headers.get("Retry-After")) || 0));
}

/**
 * Is send for a path under /api/v1.
 * @type {typeof send}
 */
export const api = (method, path, body, headers) => send(method, `/api/v1${path}`, body, headers);

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * How long to wait after some failures in a row: what the server asked for, and
 * then a random share of a doubling span, so that a crowd does not return as one.
 * @param {Problem} problem
 * @param {number} failures
 */
export const backoffMs = (problem, failures) => problem.retryAfterMs + (0.25 + Math.random()) * Math.min(500 * 2 ** failures, 12_000);

/**
 * Repeats a request that is safe to repeat, while it fails for a passing reason.
 * @template T
 * @param {() => Promise<T>} request
 * @param {(problem: Problem) => void} [onWait] It may throw, to give up.
 * @returns {Promise<T>}
 */
export async function persist(request, onWait) {
  const maxFailures = 8;
  const longestWaitMs = 30_000;
  for (let failures = 1; ; failures++) {
    try {
      return await request();
    } catch (error) {
      if (!(error instanceof Problem && error.passing) || failures === maxFailures || error.retryAfterMs > longestWaitMs) throw error;
      onWait?.(error);
      await sleep(backoffMs(error, failures));
    }
  }
}

/** @param {string} path */
export const read = (path) => persist(() => api("GET", path));

/**
 * Calls refresh now and then again and again, while the page is in view.
 * It ends when refresh returns false.
 * @param {number} everyMs
 * @param {() => Promise<boolean | void>} refresh
 */
export async function watch(everyMs, refresh) {
  for (let failures = 0; ; ) {
    try {
      if ((await refresh()) === false) return;
      failures = 0;
      await sleep(everyMs * (0.75 + Math.random() / 2));
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      await sleep(everyMs + backoffMs(error, ++failures));
    }
    if (document.hidden) await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  }
}

/** The login page, which leads back to this one. */
export const loginLink = () => link(`/login?next=${encodeURIComponent(location.pathname + location.search)}`);
