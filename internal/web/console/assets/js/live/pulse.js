// How the deployment is doing: its queues, stores, nodes and hot keys.

import { fill, make } from "../lib/dom.js";
import { t } from "../lib/text.js";
import { count } from "../ui/format.js";
import { drawTable } from "../ui/list.js";
import { drawBadge, drawCard, drawPair } from "../ui/parts.js";
import { drawBars, drawLines } from "./charts.js";
import { lasting, percent } from "./crowd.js";

/** @typedef {{name: string, up: boolean, ms: number}} Store */
/** @typedef {{host: string, pid: number, role: string, silent: boolean, queued: number, cores: number, cpu: number, writing: number, stores: Store[]}} Node */
/** @typedef {{nodes: Node[], queued: number, backlog: number | null, hot_keys: {cache: string, key: string, rate: number}[]}} Pulse */

/** @type {Record<string, string>} */
const storeNames = { sqlite: "SQLite", mysql: "MySQL", redis: "Redis" };

export const lastTwoMinutes = () => [t("live.ago", { Count: 120 }), t("live.ago", { Count: 60 }), t("live.now")];

/** @param {number[]} values */
export const nowAndPeak = (values) => t("live.now_and_peak", { Now: count(values.at(-1) ?? 0), Peak: count(Math.max(...values)) });

/** @param {Store} store */
const drawStore = ({ name, up, ms }) => drawBadge(`${storeNames[name]} · ${up ? lasting(ms) : t("live.down")}`, up ? "good" : "bad");

/** @param {Node[]} nodes */
const drawNodes = (nodes) =>
  drawTable([
    { label: t("live.node"), cell: (n) => drawPair(n.host, `${n.role} · pid ${n.pid}`) },
    { label: t("live.stores"), cell: (n) => (n.silent ? drawBadge(t("live.silent"), "bad") : make("div", { className: "chips" }, ...n.stores.map(drawStore))) },
    { label: t("live.cpu"), kind: "number", cell: (n) => drawPair(percent(n.cpu), t("live.cores", { Count: n.cores })) },
    { label: t("live.writing"), kind: "number", cell: (n) => percent(n.writing) },
    { label: t("live.queued"), kind: "number", cell: (n) => count(n.queued) },
  ], nodes);

export function drawPulse() {
  const [queue, keys, nodes] = [make("div", {}), make("div", {}), make("section", { className: "card list", id: "nodes" })];
  const [queued, backlog] = [Array(120).fill(0), Array(120).fill(0)];

  /** @param {Pulse} pulse */
  function show(pulse) {
    for (const [values, value] of /** @type {const} */ ([[queued, pulse.queued], [backlog, pulse.backlog ?? 0]])) values.push(value) && values.shift();
    /** @type {Parameters<typeof drawLines>[0]} */
    const lines = [{ label: t("live.queued"), colour: "blue", values: queued }];
    if (pulse.nodes.some((n) => n.stores.some((store) => store.name === "redis"))) lines.push({ label: t("live.backlog"), colour: "amber", values: backlog });
    fill(queue, drawLines(lines, { marks: lastTwoMinutes(), legend: nowAndPeak }));
    fill(keys, pulse.hot_keys.length === 0 ? make("p", { className: "muted" }, t("live.no_hot_keys"))
      : drawBars(pulse.hot_keys.map(({ cache, key, rate }) => ({ name: key, label: drawPair(cache, key), colour: "blue", value: rate }))));
    fill(nodes, drawNodes(pulse.nodes));
  }
  return { cards: [drawCard(t("live.queue"), queue), drawCard(t("live.hot_keys"), keys)], nodes, show };
}
