// Enrolling SKUs in a sale: picked from the catalog, or pasted from a sheet.

import { report } from "./lib/actions.js";
import { Problem } from "./lib/api.js";
import { fill, make, say } from "./lib/dom.js";
import { t } from "./lib/text.js";
import { admin, adminRead, withQuery, wordsFor } from "./ui/admin.js";
import { formDialog } from "./ui/dialog.js";
import { moneyField, numberField, textField } from "./ui/fields.js";
import { count, money, toFen } from "./ui/format.js";
import { drawTable } from "./ui/list.js";
import { drawButton, drawPair } from "./ui/parts.js";

/** @typedef {{code: string, title?: string, price?: number, available?: number}} Pickable */

/**
 * A SKU with the terms that are being typed for it.
 * @param {Pickable} sku
 * @param {{price?: number, quota?: number, limit?: number}} terms
 */
const rowOf = (sku, { price, quota, limit = 1 }) => ({
  sku,
  price: moneyField("price", t("enrolments.price"), { value: price }),
  quota: numberField("quota", t("enrolments.quota"), { value: quota, min: 1 }),
  limit_per_buyer: numberField("limit_per_buyer", t("enrolments.limit"), { value: limit, min: 1 }),
  error: make("span", { className: "flag" }),
});

/** @typedef {ReturnType<typeof rowOf>} Row */

/**
 * Reads lines of code, price, quota and perhaps limit. What cannot be read is left empty, for the form to point at.
 * @param {string} text
 */
function parseRows(text) {
  const whole = (/** @type {string} */ cell) => (/^\d+$/.test(cell) ? Number(cell) : undefined);
  return text.split("\n").filter((line) => line.trim()).map((line) => {
    // A bare comma parts cells only where nothing clearer does, for it may stand inside 1,299.
    const separator = [/\t/, /,\s|，/].find((clearer) => clearer.test(line.trim()));
    const cells = line.split(separator ?? ",").map((cell) => cell.trim());
    const doubtful = cells.slice(4).some(Boolean) || (!separator && /\d,\d{3}\.\d/.test(line.slice(cells[0].length)));
    const [code, price = "", quota = "", limit = ""] = doubtful ? [cells[0]] : cells;
    return rowOf({ code }, { price: toFen(price), quota: whole(quota), limit: limit ? (whole(limit) ?? 0) : 1 });
  });
}

/**
 * Searches the catalog, and offers each SKU that is on sale.
 * @param {(sku: Pickable) => void} onPick
 */
function drawPicker(onPick) {
  const found = make("div", { className: "picker" });
  const search = textField("q", t("enrolments.find"), { optional: true, placeholder: t("enrolments.find_prompt") });
  let typing = 0;
  async function find() {
    const text = search.value();
    const { items } = await adminRead(withQuery("/products", { q: text, limit: 20 }));
    if (text !== search.value()) return;
    /** @type {Pickable[]} */
    const skus = items.filter((/** @type {any} */ p) => p.listed).flatMap((/** @type {any} */ p) =>
      p.skus.filter((/** @type {any} */ s) => s.listed).map((/** @type {any} */ s) => ({ ...s, title: [p.title, ...Object.values(s.options ?? {})].join(" ") })));
    const drawSKU = (/** @type {Pickable} */ sku) => make("button", { type: "button", value: sku.code, onclick: () => onPick(sku) }, drawSKUName(sku));
    fill(found, ...skus.map(drawSKU), skus.length === 0 && make("p", { className: "muted" }, t("list.no_match")));
  }
  const refresh = () => find().catch((error) => report(error, found));
  search.control.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(refresh, 300);
  });
  search.control.addEventListener("keydown", (event) => /** @type {KeyboardEvent} */ (event).key === "Enter" && event.preventDefault());
  refresh();
  return make("div", { className: "stack enrol-source" }, search.element, found);
}

/** @param {Pickable} sku */
const drawSKUName = ({ code, title, price = 0, available = 0 }) =>
  drawPair(title ?? code, title && t("enrolments.sku_facts", { Code: code, Price: money(price), Stock: count(available) }));

/**
 * @param {{id: string, title: string}} sale
 * @returns {Promise<any>} The list of new enrolments, unless the form was given up.
 */
export function enrol(sale) {
  /** @type {Row[]} */
  let rows = [];
  const table = make("div", { className: "enrol-rows" });
  /** @param {Row[]} next */
  function show(next) {
    rows = next;
    const termColumn = (/** @type {"price" | "quota" | "limit_per_buyer"} */ name) => ({ label: rows[0][name].label, cell: (/** @type {Row} */ row) => row[name].element });
    fill(table, rows.length === 0 ? make("p", { className: "muted centred" }, t("enrolments.none_picked")) : drawTable([
      { label: t("enrolments.item"), cell: (row) => [drawSKUName(row.sku), row.error] },
      termColumn("price"), termColumn("quota"), termColumn("limit_per_buyer"),
      { label: "", kind: "actions", cell: (row) => drawButton(t("common.remove"), async () => show(rows.filter((other) => other !== row)), { kind: "danger" }) },
    ], rows));
  }
  const pasted = textField("pasted", t("enrolments.paste"), { optional: true, lines: 5, hint: t("enrolments.paste_hint"), placeholder: "LAMP-1, 9.90, 100, 1" });
  async function takePasted() {
    show([...rows, ...parseRows(pasted.value())]);
    pasted.set("");
  }
  pasted.control.addEventListener("change", takePasted);
  show([]);
  return formDialog({
    title: t("enrolments.in_sale", { Title: sale.title }),
    label: t("enrolments.submit"),
    wide: true,
    fields: [
      drawPicker((sku) => rows.some((row) => row.sku.code === sku.code) || show([...rows, rowOf(sku, {})])),
      make("div", { className: "stack enrol-source" }, pasted.element, make("div", {}, drawButton(t("enrolments.take_pasted"), takePasted, { name: "take" }))),
      table,
    ],
    async submit() {
      if (rows.length === 0) throw new Problem(422, { code: "nothing_picked" });
      for (const row of rows) say(row.error, "");
      const items = rows.map((row) => ({ code: row.sku.code, price: row.price.value(), quota: row.quota.value(), limit_per_buyer: row.limit_per_buyer.value() }));
      try {
        return await admin("POST", `/sales/${sale.id}/enrolments`, { items });
      } catch (error) {
        /** @type {{row: number, code: string, field?: "price" | "quota" | "limit_per_buyer", message: string}[] | undefined} */
        const errors = error instanceof Problem ? /** @type {any} */ (error.body).errors : undefined;
        for (const { row, code, field, message } of errors ?? []) {
          say(rows[row - 1].error, wordsFor({ code, field, detail: message }, field && rows[row - 1][field].label));
        }
        throw errors ? new Problem(422, { code: "enrolment_rows" }) : error;
      }
    },
  });
}
