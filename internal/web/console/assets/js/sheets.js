// Importing and exporting sheets: what the pages for products and for tracking numbers share.

import { report } from "./lib/actions.js";
import { Problem } from "./lib/api.js";
import { fill, make, part, say } from "./lib/dom.js";
import { hasMessage, t } from "./lib/text.js";
import { admin, adminURL, withQuery, wordsFor } from "./ui/admin.js";
import { toast } from "./ui/dialog.js";
import { selectField } from "./ui/fields.js";
import { count } from "./ui/format.js";
import { drawTable } from "./ui/list.js";
import { drawActions, drawBadge, drawButton, drawCard, drawFacts } from "./ui/parts.js";

/** @typedef {import("./lib/dom.js").Child} Child */
/** @typedef {{row: number, column?: string, value?: string, code: string, message: string}} RowProblem */

const language = document.documentElement.dataset.language;
const maxBytes = 32 << 20;
const shownProblems = 100;

/**
 * A link for each format that downloads a sheet.
 * @param {string} path Such as "/orders/export".
 * @param {() => Record<string, unknown>} [query] The filters, read when the link is followed.
 * @param {string} [label] The id of a message that takes a Format.
 */
export function drawDownloads(path, query = () => ({}), label = "sheets.export") {
  return ["xlsx", "csv"].map((format) => {
    const address = () => adminURL(withQuery(path, { ...query(), format, lang: language }));
    const words = t(label, { Format: format === "csv" ? "CSV" : "Excel" });
    const anchor = make("a", { className: "button quiet", href: adminURL(withQuery(path, { format, lang: language })), download: "" }, words);
    for (const event of ["click", "contextmenu"]) anchor.addEventListener(event, () => (anchor.href = address()));
    anchor.dataset.format = format;
    return anchor;
  });
}

/** @param {RowProblem} problem */
function explainRow({ code, column = "", value = "", message }) {
  const id = `sheet_problem.${code}`;
  // Some messages name another row.
  const Other = /row (\d+)/.exec(message.replace(value, ""))?.[1] ?? "";
  return hasMessage(id) ? t(id, { Column: column, Value: value, Other }) : wordsFor({ code, detail: message }, column);
}

/** @param {{errors: RowProblem[], error_count: number}} refusal */
function drawProblems({ errors, error_count }) {
  /** @type {import("./ui/list.js").Column<RowProblem>[]} */
  const columns = [
    { label: t("sheets.row"), cell: (p) => (p.row ? String(p.row) : "—") },
    { label: t("sheets.problem"), cell: explainRow },
    { label: t("sheets.cell"), cell: (p) => p.column && p.value },
  ];
  return drawCard("",
    make("p", { className: "alert", role: "alert" }, t("sheets.refused", { Count: count(error_count) })),
    drawTable(columns, errors.slice(0, shownProblems)),
    error_count > shownProblems && make("p", { className: "muted" }, t("sheets.first", { Count: shownProblems })));
}

/**
 * @typedef {object} Importer
 * @property {string} base The routes are base/import and base/template.
 * @property {string} help
 * @property {import("./ui/fields.js").Field | false} [merchant] Whom to import as.
 * @property {(result: any) => [string, number][]} facts
 * @property {import("./ui/list.js").Column<any>[]} columns
 */

/**
 * Checks a file as soon as it is chosen, shows what it would do, and imports it when told.
 * @param {Importer} importer
 */
export function drawImporter({ base, help, merchant, facts, columns }) {
  const chooser = make("input", { type: "file", name: "file", accept: ".xlsx,.csv,.tsv,.txt" });
  const encoding = selectField("encoding", t("sheets.encoding"), [["utf-8", "UTF-8"], ["gb18030", "GBK"], ["big5", "Big5"], ["windows-1252", "Windows-1252"]],
    { optional: true, none: t("sheets.detect") });
  const sheet = make("input", { name: "sheet" });
  const sheetField = make("label", { className: "field" }, make("span", { className: "label" }, t("sheets.sheet")), sheet);
  const outcome = make("div", { className: "stack", id: "outcome", ariaLive: "polite" });
  /** @type {File | undefined} */
  let file;
  let asked = 0;

  /** @param {boolean} preview */
  async function send(preview) {
    if (!file) return;
    const turn = ++asked;
    say(part("#alert"), "");
    fill(outcome, make("p", { className: "muted" }, t(preview ? "sheets.checking" : "sheets.importing", { File: file.name })));
    let shown;
    try {
      if (file.size > maxBytes) throw new Problem(413, { code: "too_large" });
      const query = { preview, merchant_id: merchant ? merchant.value() : "", encoding: encoding.value(), sheet: sheet.value.trim() };
      shown = drawResult(await admin("POST", withQuery(`${base}/import`, query), file, { "Content-Type": "application/octet-stream" }), preview);
    } catch (error) {
      /** @type {any} */
      const refusal = error instanceof Problem ? error.body : {};
      if (error instanceof Problem && error.status === 413) error.words = t("sheets.too_large");
      if (!refusal.errors) report(error);
      shown = refusal.errors && drawProblems(refusal);
      if (refusal.errors?.[0].code === "encoding") encoding.element.hidden = false;
      if (refusal.errors?.[0].code === "two_sheets") sheetField.hidden = false;
    }
    if (turn === asked) fill(outcome, shown);
  }

  /**
   * @param {any} result
   * @param {boolean} preview
   */
  function drawResult(result, preview) {
    const tones = /** @type {const} */ ({ create: "good", update: "info", keep: "" });
    const title = t(preview ? "sheets.preview" : "sheets.done", { File: file?.name ?? "" });
    const rows = result.created + result.updated;
    if (!preview) {
      file = undefined;
      toast(t("sheets.imported"));
    }
    return drawCard(title,
      drawFacts(...facts(result).map(([label, number]) => /** @type {[string, Child]} */ ([label, count(number)]))),
      result.ignored_columns.length > 0 && make("p", {}, drawBadge(t("sheets.ignored"), "warn"), " ", result.ignored_columns.join(", ")),
      result.skipped_rows && make("p", { className: "alert" }, t("sheets.skipped", { Rows: result.skipped_rows.join(", ") })),
      preview && rows > result.unchanged && drawActions(drawButton(t("sheets.import"), () => send(false), { kind: "main", name: "import" })),
      preview && rows > 0 && drawTable([
        { label: t("sheets.row"), cell: (r) => String(r.row) },
        { label: t("sheets.action"), cell: (/** @type {{action: keyof tones}} */ r) => drawBadge(t(`sheets.${r.action}`), tones[r.action]) },
        ...columns,
      ], result.sample),
      preview && rows > result.sample.length && make("p", { className: "muted" }, t("sheets.first", { Count: result.sample.length })));
  }

  chooser.addEventListener("change", () => {
    file = chooser.files?.[0];
    // The same file, once mended, must count as a new choice.
    chooser.value = "";
    encoding.set?.("");
    sheet.value = "";
    encoding.element.hidden = sheetField.hidden = true;
    send(true);
  });
  encoding.element.hidden = sheetField.hidden = true;
  const choices = make("div", { className: "sheet-choices", onchange: () => send(true) }, merchant && merchant.element, encoding.element, sheetField);
  const drop = make("label", { className: "sheet-drop" }, chooser, make("strong", {}, t("sheets.choose")), make("small", {}, t("sheets.limits")));
  return [
    drawCard("", make("p", {}, help), drawActions(...drawDownloads(`${base}/template`, undefined, "sheets.template")), drop, choices),
    outcome,
  ];
}
