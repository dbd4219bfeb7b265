// The product editor's options, and the grid of SKUs that they span.

import { drawThumbnail } from "./goods.js";
import { fill, make, say } from "./lib/dom.js";
import { t } from "./lib/text.js";
import { drawRemover, drawSection, drawTool, drawUploader, maxAttributes, refuseRepeats } from "./product-fields.js";
import { count, toFen, toYuan, yuanPattern } from "./ui/format.js";
import { drawTable } from "./ui/list.js";
import { drawLink } from "./ui/parts.js";

/** @typedef {import("./goods.js").SKU} SKU */
/** @typedef {HTMLInputElement} Value The box that holds its text, so that renaming it needs no bookkeeping. */
/** @typedef {{name: HTMLInputElement, values: Value[], adder: HTMLInputElement}} Axis An option, such as colour. */
/** @typedef {ReturnType<typeof newRow>} Row */

const maxSKUs = 500;

/**
 * @param {string} name
 * @param {string} label
 * @param {Partial<HTMLInputElement>} [more]
 */
const box = (name, label, more) => make("input", { name, ariaLabel: label, autocomplete: "off", ...more });

/** @param {HTMLInputElement} input */
const textOf = (input) => input.value.trim();

/**
 * Keeps Enter from sending the form, unless it ends a word in an input method.
 * @param {() => void} instead
 */
const onEnter = (instead) => (/** @type {KeyboardEvent} */ event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  instead();
};

/**
 * @param {Map<Axis, Value | undefined>} picks
 * @param {HTMLElement} alert
 * @param {SKU} [saved]
 */
function newRow(picks, alert, saved) {
  const row = {
    saved,
    picks,
    picture: "",
    pictureCell: make("div", { className: "sku-picture" }),
    code: box("code", t("editor.code"), { value: saved?.code ?? "", required: true, maxLength: 64 }),
    price: box("price", t("products.price"), {
      value: saved ? toYuan(saved.price) : "", required: true, inputMode: "decimal", pattern: yuanPattern, title: t("common.money_format"), placeholder: "0.00",
    }),
    stock: box("stock", t("stock.title"), { type: "number", min: "0", max: "1000000000", value: "0", required: true }),
    listed: box("sku-listed", t("products.listed"), { type: "checkbox", checked: saved?.listed ?? true }),
  };
  /** @param {string} url */
  function setPicture(url) {
    row.picture = url;
    fill(row.pictureCell, ...(url ? [drawThumbnail(url), drawRemover(() => setPicture(""))] : [drawUploader({ label: t("common.upload"), alert }, setPicture)]));
  }
  setPicture(saved?.picture ?? "");
  return row;
}

/**
 * A row as the API takes it. Only a new SKU has stock.
 * @param {Row} row
 */
const skuOf = (row) => ({
  ...(row.saved ? { id: row.saved.id } : { stock: Number(row.stock.value) }),
  code: textOf(row.code),
  price: toFen(row.price.value),
  options: Object.fromEntries([...row.picks].flatMap(([axis, value]) => (value ? [[textOf(axis.name), textOf(value)]] : []))),
  picture: row.picture,
  listed: row.listed.checked,
});

/**
 * The bar that fills in many rows at once.
 * @param {() => Row[]} rows
 * @param {() => void} onFilled
 */
function drawFiller(rows, onFilled) {
  const [code, price, stock] = ["code", "price", "stock"].map((name) =>
    box(`all-${name}`, t(`editor.all_${name}`), { placeholder: t(`editor.all_${name}`), onkeydown: onEnter(apply) }));
  function apply() {
    const taken = new Set(rows().map((row) => textOf(row.code)));
    let serial = 0;
    for (const row of rows()) {
      if (textOf(price)) row.price.value = textOf(price);
      if (textOf(stock) && !row.saved) row.stock.value = textOf(stock);
      if (!textOf(code) || textOf(row.code)) continue;
      do row.code.value = `${textOf(code)}-${++serial}`;
      while (taken.has(row.code.value));
    }
    onFilled();
  }
  return make("div", { className: "field filler" }, code, price, stock, drawTool(t("editor.fill"), "fill", apply));
}

/**
 * Its value is all the SKUs, saved or new.
 * @param {SKU[]} skus
 */
export function variantsField(skus) {
  const alert = make("p", { className: "alert", role: "status" });
  const [options, grid] = [make("div", { className: "stack" }), make("div", { className: "sku-grid" })];
  /** @type {Axis[]} */
  let axes = [];
  /** @type {Row[]} */
  let rows = [];

  function check() {
    refuseRepeats(axes.map((axis) => axis.name));
    refuseRepeats(rows.map((row) => row.code));
    for (const axis of axes) refuseRepeats(axis.values);
  }

  function addAxis(name = "") {
    /** @type {Axis} */
    const axis = {
      name: box("option-name", t("editor.option_name"), { value: name, maxLength: 50, placeholder: t("editor.option_example"), onchange: drawGrid, onkeydown: onEnter(() => axis.adder.focus()) }),
      values: [],
      adder: box("option-value", t("editor.add_value"), { maxLength: 200, placeholder: t("editor.add_value"), onchange: () => takeValue(axis), onkeydown: onEnter(() => takeValue(axis)) }),
    };
    axes.push(axis);
    return axis;
  }

  /**
   * @param {Axis} axis
   * @param {string} text
   */
  function addValue(axis, text) {
    const value = box("value", t("editor.option_value"), { value: text, required: true, maxLength: 200, onchange: drawGrid, onkeydown: onEnter(drawGrid) });
    axis.values.push(value);
    return value;
  }

  /**
   * An option's first value goes to the rows there are. A later one gets a row with each combination of the other options.
   * @param {Axis} axis
   */
  function takeValue(axis) {
    const text = textOf(axis.adder);
    axis.adder.value = "";
    if (text === "" || axis.values.some((value) => textOf(value) === text)) return;
    const others = axes.filter((other) => other !== axis && other.values.length > 0);
    const first = axis.values.length === 0;
    const full = !first && rows.length + others.reduce((product, other) => product * other.values.length, 1) > maxSKUs;
    say(alert, full ? t("editor.too_many_skus", { Max: maxSKUs }) : "");
    const value = addValue(axis, text);
    if (first) for (const row of rows) row.picks.set(axis, value);
    else if (!full) {
      let combinations = [new Map([[axis, value]])];
      for (const other of others) combinations = combinations.flatMap((picks) => other.values.map((each) => new Map([...picks, [other, each]])));
      combinations.forEach(addRow);
    }
    draw();
  }

  /** @param {Row["picks"]} picks */
  function addRow(picks) {
    const row = newRow(picks, alert);
    row.price.value = rows.at(-1)?.price.value ?? "";
    rows.push(row);
  }

  /**
   * The new rows that have the value go with it, but never the grid's last.
   * @param {Axis} axis
   * @param {Value} value
   */
  function removeValue(axis, value) {
    axis.values = axis.values.filter((other) => other !== value);
    const kept = rows.filter((row) => row.saved || row.picks.get(axis) !== value);
    if (kept.length > 0) rows = kept;
    for (const row of rows) if (row.picks.get(axis) === value) row.picks.delete(axis);
    draw();
  }

  /** @param {Axis} axis */
  function removeAxis(axis) {
    for (const value of [...axis.values].reverse()) removeValue(axis, value);
    axes = axes.filter((other) => other !== axis);
    draw();
  }

  /** @type {WeakMap<Axis, {element: HTMLElement, values: HTMLElement}>} */
  const drawn = new WeakMap();

  /** An option's boxes stay where they are, so that typing in one goes on. */
  function draw() {
    for (const axis of axes) {
      let parts = drawn.get(axis);
      if (!parts) {
        const values = make("span", { className: "values" });
        const remover = drawRemover(() => {
          element.remove();
          removeAxis(axis);
        });
        const element = make("div", { className: "field axis" }, axis.name, make("div", {}, values, axis.adder), remover);
        drawn.set(axis, (parts = { element, values }));
        options.append(element);
      }
      axis.name.required = axis.values.length > 0;
      const isSaved = (/** @type {Value} */ value) => rows.some((row) => row.saved && row.picks.get(axis) === value);
      fill(parts.values, ...axis.values.map((value) => make("span", {}, value, !isSaved(value) && drawRemover(() => removeValue(axis, value)))));
    }
    addOption.disabled = axes.length >= maxAttributes;
    drawGrid();
  }

  /**
   * @param {Row} row
   * @param {Axis} axis
   */
  function drawPick(row, axis) {
    const select = make("select", { ariaLabel: textOf(axis.name), onchange: () => row.picks.set(axis, axis.values[select.selectedIndex - 1]) },
      new Option("—"), ...axis.values.map((value) => new Option(textOf(value), undefined, false, row.picks.get(axis) === value)));
    return make("div", { className: "field" }, select);
  }

  /** @param {Row} row */
  function removeRow(row) {
    rows = rows.filter((other) => other !== row);
    drawGrid();
  }

  function drawGrid() {
    /** @type {import("./ui/list.js").Column<Row>[]} */
    const columns = [
      ...axes.filter((axis) => axis.values.length > 0).map((axis) => ({ label: textOf(axis.name), cell: (/** @type {Row} */ row) => drawPick(row, axis) })),
      { label: t("editor.picture"), cell: (row) => row.pictureCell },
      { label: t("editor.code"), cell: (row) => row.code },
      { label: t("editor.price"), cell: (row) => row.price },
      { label: t("stock.available"), cell: (row) => (row.saved ? drawLink(`/stock?q=${row.saved.id}`, count(row.saved.available)) : row.stock) },
      { label: t("products.listed"), kind: "tick", cell: (row) => row.listed },
      { label: "", kind: "actions", cell: (row) => !row.saved && rows.length > 1 && drawRemover(() => removeRow(row)) },
    ];
    fill(grid, drawTable(columns, rows));
    filler.hidden = rows.length < 2;
    addSKU.disabled = rows.length >= maxSKUs;
    check();
  }

  const filler = drawFiller(() => rows, check);
  const addOption = drawTool(t("editor.add_option"), "add-option", () => {
    const { name } = addAxis();
    draw();
    name.focus();
  });
  const addSKU = drawTool(t("editor.add_sku"), "add-sku", () => {
    addRow(new Map());
    drawGrid();
  });

  for (const sku of skus) {
    const picks = Object.entries(sku.options ?? {}).map(([name, text]) => {
      const axis = axes.find((each) => each.name.value === name) ?? addAxis(name);
      return /** @type {const} */ ([axis, axis.values.find((value) => value.value === text) ?? addValue(axis, text)]);
    });
    rows.push(newRow(new Map(picks), alert, sku));
  }
  if (rows.length === 0) addRow(new Map());
  draw();

  const element = drawSection(t("editor.variants"), t("editor.variants_hint"), options, make("div", {}, addOption), alert, filler, grid, make("div", {}, addSKU));
  element.addEventListener("input", check);
  return {
    name: "skus",
    label: t("editor.variants"),
    element,
    value: () => rows.map(skuOf),
    /**
     * Points at the row that a refusal names.
     * @param {import("./lib/api.js").Problem} problem
     */
    explain(problem) {
      const { sku_code: code, other_code: other = "" } = /** @type {Record<string, string>} */ (/** @type {unknown} */ (problem.body));
      const row = rows.find((each) => textOf(each.code) === code);
      if (!row) return;
      problem.words = t(`editor.${problem.code}`, { Code: code, Other: other });
      row.code.setAttribute("aria-invalid", "true");
      row.code.focus();
    },
  };
}
