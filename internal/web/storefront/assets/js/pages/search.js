// The page's query is the API's, so the address bar holds all of its state.

import { drawHit } from "../hits.js";
import { Problem, api, explain } from "../lib/api.js";
import { fill, find, make, part, parts, refill, say } from "../lib/dom.js";
import { price, t } from "../lib/text.js";

/** @typedef {{value: string, count: number}} Count */
/** @typedef {{brands: Count[], categories: Count[], specs: {name: string, values: Count[]}[], min_price: number, max_price: number}} Facets */

const pageSize = 24;
/** The API pages no deeper. */
const deepest = 10_000;
const bounds = /** @type {const} */ (["min_price", "max_price"]);
const filters = ["category", "brand", "spec", ...bounds, "in_stock"];

const root = part("#search");
const inStock = find("#in-stock", HTMLInputElement);
const query = () => new URLSearchParams(location.search);
const offset = () => Number(query().get("cursor"));
const boundInput = (/** @type {string} */ name) => find(`[name=${name}]`, HTMLInputElement);
let asked = 0;

/**
 * Goes to the first page of a changed query, unless edit names another.
 * @param {(query: URLSearchParams) => void} edit
 */
function change(edit) {
  const next = query();
  next.delete("cursor");
  edit(next);
  history.pushState(null, "", `?${new URLSearchParams([...next].filter(([, value]) => value))}`);
  search();
}

/**
 * @param {string} name
 * @param {string} value
 */
function toggle(name, value) {
  change((next) => {
    const had = next.getAll(name);
    next.delete(name);
    for (const each of had.includes(value) ? had.filter((other) => other !== value) : [...had, value]) next.append(name, each);
  });
}

/**
 * @param {string} name
 * @param {string} value
 */
function describe(name, value) {
  if (name === "in_stock") return t("search.in_stock");
  if (name === "spec") return value.replace(":", ": ");
  return name.endsWith("_price") ? `${name === "min_price" ? "≥" : "≤"} ${price(Number(value))}` : value;
}

function drawQuery() {
  const now = query();
  const keywords = now.get("q") ?? "";
  find("#search-box input", HTMLInputElement).value = keywords;
  say(part("#heading"), keywords ? t("search.results_for", { Text: keywords }) : now.getAll("category").join(" · ") || t("search.everything"));
  for (const button of parts("[data-sort]")) button.ariaPressed = String(button.dataset.sort === (now.get("sort") ?? "relevance"));
  inStock.checked = now.get("in_stock") === "true";
  for (const name of bounds) boundInput(name).value = now.has(name) ? String(Number(now.get(name)) / 100) : "";
  const chips = [...now]
    .filter(([name]) => filters.includes(name))
    .map(([name, value]) => make("button", { className: "chip", title: t("search.remove"), onclick: () => toggle(name, value) }, describe(name, value)));
  const clear = () => change((next) => filters.forEach((name) => next.delete(name)));
  fill(part("#applied"), ...chips, chips.length > 1 && make("button", { className: "plain", onclick: clear }, t("search.clear")));
}

/**
 * @param {string} title
 * @param {string} name
 * @param {Count[]} counts
 * @param {string} [prefix] What a value has before it in the query.
 */
function drawFacet(title, name, counts, prefix = "") {
  const chosen = query().getAll(name);
  const ticks = counts.map(({ value: label, count }) => {
    const value = prefix + label;
    const id = `${name}-${encodeURIComponent(value)}`;
    const box = make("input", { type: "checkbox", id, name, value, checked: chosen.includes(value), onchange: () => toggle(name, value) });
    return make("label", { className: "tick" }, box, make("span", {}, label), make("small", { className: "muted" }, String(count)));
  });
  return ticks.length > 0 && make("fieldset", {}, make("legend", {}, title), make("div", { className: "ticks" }, ...ticks));
}

/** @param {{items: import("../hits.js").Hit[], total: number, facets: Facets, next: string | null}} results */
function drawResults({ items, total, facets, next }) {
  say(part("#found"), t("search.found", { Count: total }));
  fill(part(".hits"), ...items.map(drawHit));
  part("#nothing").hidden = items.length > 0;
  // A spec that has one value narrows little, and would bury those that help.
  const chosen = query().getAll("spec");
  const specs = facets.specs.filter(({ name, values }) => values.length > 1 || chosen.some((spec) => spec.startsWith(`${name}:`)));
  refill(
    part("#facets"),
    drawFacet(t("offer.category"), "category", facets.categories),
    drawFacet(t("offer.brand"), "brand", facets.brands),
    ...specs.map(({ name, values }) => drawFacet(name, "spec", values, `${name}:`)),
  );
  for (const name of bounds) boundInput(name).placeholder = total > 0 ? String(facets[name] / 100) : "";
  part(".pager").hidden = !next && offset() === 0;
  find("#previous", HTMLButtonElement).disabled = offset() === 0;
  find("#next", HTMLButtonElement).disabled = !next;
  say(part("#page"), `${Math.ceil(offset() / pageSize) + 1} / ${Math.max(1, Math.ceil(Math.min(total, deepest) / pageSize))}`);
}

async function search() {
  const turn = ++asked;
  drawQuery();
  root.ariaBusy = "true";
  const wanted = query();
  wanted.set("limit", String(pageSize));
  const reply = await api("GET", `/search?${wanted}`).catch((error) => error);
  // A later query has overtaken this one.
  if (turn !== asked) return;
  root.ariaBusy = "false";
  part("#loading").hidden = true;
  const failed = reply instanceof Problem;
  part("#down").hidden = !(failed && reply.passing);
  say(part("#alert"), failed && !reply.passing ? explain(reply) : "");
  if (!failed) {
    drawResults(reply);
    return;
  }
  for (const stale of parts(".hits, #found")) fill(stale);
  part(".pager").hidden = true;
  part("#nothing").hidden = reply.passing;
}

/** @param {number} pages */
function turnPage(pages) {
  change((next) => next.set("cursor", String(Math.max(0, offset() + pages * pageSize) || "")));
  scrollTo(0, 0);
}

/** @param {boolean} open */
function showFilters(open) {
  part("#show-filters").ariaExpanded = String(root.classList.toggle("filtering", open));
  scrollTo(0, 0);
}

for (const button of parts("[data-sort]")) button.addEventListener("click", () => change((next) => next.set("sort", button.dataset.sort ?? "")));
inStock.addEventListener("change", () => change((next) => next.set("in_stock", inStock.checked ? "true" : "")));
part("#price-range").addEventListener("submit", (event) => {
  event.preventDefault();
  change((next) => bounds.forEach((name) => next.set(name, String(Math.round(boundInput(name).valueAsNumber * 100) || ""))));
});
part("#previous").addEventListener("click", () => turnPage(-1));
part("#next").addEventListener("click", () => turnPage(1));
part("#show-filters").addEventListener("click", () => showFilters(!root.classList.contains("filtering")));
part("#hide-filters").addEventListener("click", () => showFilters(false));
part("#retry").addEventListener("click", search);
addEventListener("popstate", search);
search();
