// A table, and a list that the API gives a page at a time, with search and filters.

import { report } from "../lib/actions.js";
import { fill, make, say } from "../lib/dom.js";
import { t } from "../lib/text.js";
import { adminRead, withQuery } from "./admin.js";
import { valuesOf } from "./form.js";
import { drawActions, drawButton, drawEmpty } from "./parts.js";

/** @typedef {import("../lib/dom.js").Child} Child */
/** @typedef {import("./fields.js").Field} Field */

/**
 * @template T
 * @typedef {object} Column
 * @property {Child} label
 * @property {(item: T) => Child | Child[]} cell
 * @property {"number" | "actions" | "tick"} [kind] The first two go to the right.
 */

/**
 * @template T
 * @param {(Column<T> | false)[]} columns
 * @param {T[]} items
 */
export function drawTable(columns, items) {
  const shown = columns.filter((column) => column !== false);
  const drawRow = (/** @type {T} */ item) => make("tr", {}, ...shown.map(({ cell, kind }) => make("td", { className: kind ? `${kind}-cell` : "" }, ...[cell(item)].flat())));
  const head = make("tr", {}, ...shown.map(({ label, kind }) => make("th", { scope: "col", className: kind ? `${kind}-cell` : "" }, label)));
  return make("div", { className: "table" }, make("table", {}, make("thead", {}, head), make("tbody", {}, ...items.map(drawRow))));
}

/**
 * @template T
 * @typedef {object} List
 * @property {string} path A route that answers {items, next}. It may have a query.
 * @property {(Column<T> | false)[]} columns
 * @property {string} [search] The prompt of a search box, whose text is sent as q.
 * @property {(Field | false)[]} [filters] Optional fields, each sent by its name.
 * @property {Child[]} [tools] Shown at the end of the filters' row.
 * @property {{label: string, name?: string, work: (items: T[]) => Promise<unknown>}[]} [bulk] What can be done to ticked rows; the list then reloads.
 * @property {(item: T) => boolean} [canTick]
 * @property {(items: T[]) => Promise<unknown>} [prepare] Reads what else a page of items needs before it is drawn.
 * @property {string} [empty] What to say when there is nothing at all.
 * @property {boolean} [inURL] False for a page's second list, or one in a dialog. Otherwise the address keeps the filters, so a link can set them.
 */

const pageSize = 20;

/**
 * Draws a list with its first page. query gives the filters as they stand, such as for an export.
 * @template T
 * @param {List<T>} list
 * @returns {Promise<{element: HTMLElement, reload: () => Promise<void>, query: () => Record<string, unknown>}>}
 */
export async function drawList({ path, columns, search, filters = [], tools = [], bulk = [], canTick = () => true, prepare, empty, inURL = true }) {
  const fields = [search !== undefined && searchField(search), ...filters].filter((f) => f !== false);
  for (const f of inURL ? fields : []) {
    const given = new URLSearchParams(location.search).get(f.name);
    if (given !== null) f.set?.(given);
  }
  const query = () => Object.fromEntries(Object.entries(valuesOf(fields)).filter(([, value]) => (value ?? "") !== "" && value !== false));
  const ticks = drawTicks(bulk, canTick, () => reload());
  const body = make("div", {});
  const place = make("span", { className: "muted" });
  /** The cursor of each page up to this one. */
  let cursors = [""];
  let next = "";
  let asked = 0;
  const turner = (/** @type {string} */ name, /** @type {() => string[]} */ to) =>
    make("button", { type: "button", className: "button quiet small", name, onclick: () => show(to()).catch(report) }, t(`list.${name}`));
  const previous = turner("previous", () => cursors.slice(0, -1));
  const following = turner("next", () => [...cursors, next]);
  const pager = make("div", { className: "pager" }, place, previous, following);

  /** @param {string[]} wanted */
  async function show(wanted) {
    const turn = ++asked;
    body.ariaBusy = "true";
    try {
      const page = await adminRead(withQuery(path, { ...query(), limit: pageSize, cursor: wanted.at(-1) }));
      await prepare?.(page.items);
      // A later request has overtaken this one.
      if (turn !== asked) return;
      [cursors, next] = [wanted, page.next];
      const nothing = Object.keys(query()).length > 0 ? t("list.no_match") : (empty ?? t("list.empty"));
      const all = [ticks.column(page.items), ...columns];
      fill(body, page.items.length > 0 ? drawTable(all, page.items) : drawEmpty(nothing));
      say(place, t("list.page", { Page: cursors.length }));
      previous.disabled = cursors.length === 1;
      following.disabled = !next;
      pager.hidden = previous.disabled && following.disabled;
    } finally {
      if (turn === asked) body.ariaBusy = "false";
    }
  }
  const reload = () => show(cursors);

  const alert = make("p", { className: "alert", role: "alert" });
  let applied = JSON.stringify(query());
  function filter() {
    if (JSON.stringify(query()) === applied) return;
    applied = JSON.stringify(query());
    if (inURL) {
      const kept = new URLSearchParams(location.search);
      for (const f of fields) kept.delete(f.name);
      history.replaceState(null, "", withQuery(`${location.pathname}?${kept}`, query()));
    }
    say(alert, "");
    show([""]).catch((error) => report(error, alert));
  }
  const bar = make("form", { className: "filters", role: "search" }, ...fields.map((f) => f.element), tools.length > 0 && drawActions(...tools));
  let typing = 0;
  bar.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(filter, 300);
  });
  bar.addEventListener("change", filter);
  bar.addEventListener("submit", (event) => {
    event.preventDefault();
    filter();
  });

  await reload();
  return { element: make("section", { className: "card list" }, bar.childElementCount > 0 && bar, alert, ticks.bar, body, pager), reload, query };
}

/**
 * @param {string} prompt
 * @returns {Field}
 */
function searchField(prompt) {
  const input = make("input", { type: "search", name: "q", placeholder: prompt, ariaLabel: prompt, maxLength: 100, autocomplete: "off" });
  return { name: "q", label: prompt, element: make("div", { className: "field search" }, input), value: () => input.value.trim(), set: (text) => (input.value = text) };
}

/**
 * The ticks of a list's rows, and the bar of what can be done to them.
 * @template T
 * @param {NonNullable<List<T>["bulk"]>} bulk
 * @param {(item: T) => boolean} canTick
 * @param {() => Promise<void>} reload
 */
function drawTicks(bulk, canTick, reload) {
  /** @type {Map<T, HTMLInputElement>} */
  let boxes = new Map();
  const ticked = () => [...boxes].filter(([, box]) => box.checked).map(([item]) => item);
  const tally = make("span", {});
  const buttons = bulk.map(({ label, name, work }) => drawButton(label, () => work(ticked()).finally(reload), { name }));
  const bar = make("div", { className: "bulk", hidden: true }, tally, ...buttons);
  const all = make("input", { type: "checkbox", name: "all", ariaLabel: t("list.tick_all") });
  function count() {
    const { length } = ticked();
    say(tally, t("list.ticked", { Count: length }));
    bar.hidden = length === 0;
    all.checked = length > 0 && length === boxes.size;
  }
  all.addEventListener("change", () => {
    for (const box of boxes.values()) box.checked = all.checked;
    count();
  });
  /**
   * @param {T[]} items
   * @returns {Column<T> | false}
   */
  function column(items) {
    boxes = new Map(items.filter(canTick).map((item) => [item, make("input", { type: "checkbox", ariaLabel: t("list.tick"), onchange: count })]));
    count();
    return bulk.length > 0 && boxes.size > 0 && { label: all, kind: "tick", cell: (item) => boxes.get(item) };
  }
  return { bar, column };
}
