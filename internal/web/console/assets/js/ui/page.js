// What a module under pages/ exports.

/** The menu's groups, from the top. A role starts on the first page of its menu. */
export const menuGroups = /** @type {const} */ (["sales", "orders", "catalog", "buyers", "shop"]);

/** @typedef {"operator" | "support" | "merchant"} Role */

/**
 * @typedef {object} Me Who is logged in.
 * @property {string} id
 * @property {string} name Their email.
 * @property {string} [display_name]
 * @property {Role} role
 * @property {string} [merchant_id]
 * @property {string} [merchant_name]
 */

/**
 * @typedef {object} Visit
 * @property {HTMLElement} root Empty, and shown once draw has finished. Its children are stacked.
 * @property {Me} me
 * @property {string[]} path The steps after the page's name: ["12"] at /console/orders/12.
 * @property {URLSearchParams} query
 */

/**
 * @typedef {object} Page Links between pages are ordinary ones, made with link("/orders/12"), so timers end with the page.
 * @property {Role[]} roles Who is offered it. The API decides what they may do.
 * @property {{group: (typeof menuGroups)[number], order: number, icon: string}} [menu] icon is an outline's path on a grid of 24.
 * @property {(visit: Visit) => unknown} draw It may be async; a failure is shown.
 */

/**
 * @typedef {object} OpenPage A page with no menu, for someone who is not logged in.
 * @property {(root: HTMLElement) => unknown} open
 */
