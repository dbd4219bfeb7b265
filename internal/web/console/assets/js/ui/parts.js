// Small things that most pages draw.

import { onPress } from "../lib/actions.js";
import { make } from "../lib/dom.js";
import { link } from "../lib/text.js";

/** @typedef {import("../lib/dom.js").Child} Child */
/** @typedef {"good" | "warn" | "bad" | "info" | ""} Tone */

/** @param {string} outline A path on a grid of 24. */
export function drawIcon(outline) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  for (const [name, value] of Object.entries({ class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" })) svg.setAttribute(name, value);
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", outline);
  return svg;
}

/**
 * The top of a page.
 * @param {{title: string, about?: Child, back?: {path: string, label: string}}} heading
 * @param {Child[]} actions
 */
export const drawHeading = ({ title, about, back }, ...actions) =>
  make("header", { className: "heading" },
    make("div", {},
      back && make("a", { className: "back", href: link(back.path) }, drawIcon("m15 5-7 7 7 7"), back.label),
      make("h1", {}, title),
      about && make("p", { className: "muted" }, about)),
    drawActions(...actions));

/** @param {Child[]} actions */
export const drawActions = (...actions) => make("div", { className: "actions" }, ...actions);

/**
 * @param {string} title It may be empty.
 * @param {Child[]} children
 */
export const drawCard = (title, ...children) => make("section", { className: "card stack" }, title !== "" && make("h2", {}, title), ...children);

/**
 * A button that cannot be pressed again while it works. A failure is shown at the top of the page, or of the button's dialog.
 * @param {string} label
 * @param {() => Promise<unknown>} work
 * @param {{kind?: "main" | "quiet" | "text" | "danger", name?: string}} [options] text and danger are for a row of a list.
 */
export function drawButton(label, work, { kind = "quiet", name = "" } = {}) {
  const className = { main: "button", quiet: "button quiet", text: "text-button", danger: "text-button danger" }[kind];
  return onPress(make("button", { type: "button", className, name }, label), work);
}

/**
 * A link to another page of the console.
 * @param {string} path
 * @param {Child} label
 */
export const drawLink = (path, label) => make("a", { className: "text-button", href: link(path) }, label);

/**
 * @param {string} text
 * @param {Tone} [tone]
 */
export const drawBadge = (text, tone = "") => make("span", { className: `badge ${tone}` }, text);

/**
 * A cell of two lines.
 * @param {Child} main
 * @param {Child} minor
 */
export const drawPair = (main, minor) => make("div", { className: "pair" }, make("div", {}, main), minor && make("small", {}, minor));

/**
 * Labelled values, in as many columns as fit. Those with no value are left out.
 * @param {[label: string, value: Child][]} facts
 */
export const drawFacts = (...facts) =>
  make("dl", { className: "details" }, ...facts.map(([label, value]) => value && make("div", {}, make("dt", {}, label), make("dd", {}, value))));

/**
 * Links between the parts of a page.
 * @param {string} current
 * @param {[path: string, label: string][]} tabs
 */
export const drawTabs = (current, ...tabs) =>
  make("nav", { className: "tabs" }, ...tabs.map(([path, label]) => make("a", { href: link(path), ariaCurrent: path === current ? "page" : null }, label)));

/** @param {string} text */
export const drawEmpty = (text) => make("div", { className: "empty" }, drawIcon("M3 13l3-8h12l3 8v6H3zM3 13h5l1 3h6l1-3h5"), make("p", {}, text));
