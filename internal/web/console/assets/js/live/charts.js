// Inline SVG charts. The shapes stretch with their box, and the words are HTML, so they never do.

import { make } from "../lib/dom.js";
import { count } from "../ui/format.js";

/** @typedef {import("../lib/dom.js").Child} Child */
/** @typedef {"blue" | "green" | "amber" | "red" | "grey"} Colour */

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Element[]} children
 */
function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * A box of 100 by 100, whatever its size on the page.
 * @param {string} kind
 * @param {Element[]} shapes
 */
const canvas = (kind, ...shapes) => shape("svg", { class: kind, viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" }, ...shapes);

/** @param {{label: string, colour: Colour, text: string}[]} entries */
const drawLegend = (entries) =>
  make("ul", { className: "chart-legend" }, ...entries.map(({ label, colour, text }) => make("li", { className: `ink-${colour}` }, label, make("b", {}, text))));

/**
 * The lowest round number at or above a value whose half is round too.
 * @param {number} value
 */
function roundUp(value) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, 2)));
  return unit * ([2, 4, 6, 8].find((step) => step * unit >= value) ?? 10);
}

/**
 * Lines over evenly spaced points. By default, the legend has each line's last value.
 * @param {{label: string, colour: Colour, values: number[]}[]} lines
 * @param {{marks: string[], format?: (value: number) => string, legend?: (values: number[]) => string}} options marks are spread along the bottom.
 */
export function drawLines(lines, { marks, format = count, legend = (values) => format(values.at(-1) ?? 0) }) {
  const top = roundUp(Math.max(...lines.flatMap((line) => line.values)));
  const shapes = lines.flatMap(({ colour, values }) => {
    const points = values.map((value, i) => `${(100 * i) / Math.max(values.length - 1, 1)},${100 - (100 * value) / top}`).join(" ");
    return [shape("polygon", { class: `ink-${colour}`, points: `0,100 ${points} 100,100` }), shape("polyline", { class: `ink-${colour}`, points })];
  });
  return make("div", { className: "plot" },
    drawLegend(lines.map((line) => ({ ...line, text: legend(line.values) }))),
    make("div", { className: "scale" }, ...[top, top / 2, 0].map((value) => make("small", {}, format(value)))),
    canvas("chart-lines", shape("path", { d: "M0 0H100M0 50H100M0 100H100" }), ...shapes),
    make("div", { className: "marks" }, ...marks.map((mark) => make("small", {}, mark))));
}

/**
 * One bar for each row, all to the same scale.
 * @param {{name: string, label: Child, colour: Colour, value: number}[]} rows
 */
export function drawBars(rows) {
  const longest = Math.max(1, ...rows.map((row) => row.value));
  return make("dl", { className: "chart-bars" }, ...rows.map(({ name, label, colour, value }) => {
    // A thousand winners must still show beside a million views.
    const width = value > 0 ? Math.max((100 * value) / longest, 0.8) : 0;
    const row = make("div", {}, make("dt", {}, label), make("dd", {}, canvas("chart-bar", shape("rect", { class: `ink-${colour}`, width, height: 100 })), make("b", {}, count(value))));
    row.dataset.name = name;
    return row;
  }));
}

/**
 * One bar, divided among the parts of a whole.
 * @param {{label: string, colour: Colour, value: number}[]} parts
 */
export function drawShares(parts) {
  const whole = Math.max(1, parts.reduce((sum, part) => sum + part.value, 0));
  let left = 0;
  const slices = parts.map(({ colour, value }) => {
    const x = left;
    left += (100 * value) / whole;
    return shape("rect", { class: `ink-${colour}`, x, width: left - x, height: 100 });
  });
  return make("div", { className: "stack" }, canvas("chart-bar chart-shares", ...slices), drawLegend(parts.map((part) => ({ ...part, text: count(part.value) }))));
}

/** @param {[name: string, label: string, value: Child, note?: Child][]} figures */
export const drawFigures = (...figures) =>
  make("dl", { className: "chart-figures" }, ...figures.map(([name, label, value, note]) => {
    const figure = make("div", { className: "card" }, make("dt", {}, label), make("dd", {}, value, note && make("small", {}, note)));
    figure.dataset.name = name;
    return figure;
  }));
