// A sale's waitlists or draws, and its invites.

import { confirmed } from "./lib/actions.js";
import { sleep } from "./lib/api.js";
import { make } from "./lib/dom.js";
import { t } from "./lib/text.js";
import { admin, adminRead } from "./ui/admin.js";
import { formDialog, openDialog, toast } from "./ui/dialog.js";
import { choicesOf, selectField, textField } from "./ui/fields.js";
import { count } from "./ui/format.js";
import { drawList, drawTable } from "./ui/list.js";
import { drawBadge, drawButton, drawEmpty, drawFacts, drawLink } from "./ui/parts.js";

/** @typedef {{id: string, mode: string, public_value_source: string}} Sale */
/** @typedef {{id: string, title: string, quota: number, held: number, sold: number, waiting: number}} Offer */
/** @typedef {{status: string, commitment: string, entry_count: number, entries_sha256?: string, public_value?: string, seed?: string, units?: number}} Draw */
/** @typedef {Awaited<ReturnType<typeof drawList>>} List */

const drawingPollMs = 1000;
const namesPerRequest = 1000;

/** @type {Record<string, import("./ui/parts.js").Tone>} */
const tones = { open: "info", drawing: "info", awaiting_value: "warn", drawn: "good" };

/** @param {string} buyer */
const drawBuyer = (buyer) => drawLink(`/lookup?q=${buyer}`, buyer);

/** @param {Offer} offer */
async function showLine(offer) {
  /** @type {{waiting: number, front: {buyer_id: string, quantity: number}[]}} */
  const { waiting, front } = await adminRead(`/offers/${offer.id}/waitlist`);
  openDialog({ title: offer.title },
    make("p", { className: "muted" }, t("fairness.front", { Count: count(waiting), Shown: front.length })),
    front.length === 0 ? drawEmpty(t("fairness.nobody")) : drawTable([
      { label: t("fairness.position"), cell: (w) => String(front.indexOf(w) + 1) },
      { label: t("fairness.buyer"), cell: (w) => drawBuyer(w.buyer_id) },
      { label: t("fairness.up_to"), kind: "number", cell: (w) => count(w.quantity) },
    ], front));
}

/**
 * @param {Offer} offer
 * @param {Draw} draw
 */
function showRecord(offer, draw) {
  const url = `${location.origin}/api/v1/offers/${offer.id}/draw`;
  const code = (/** @type {string | undefined} */ text) => text && make("code", {}, text);
  const facts = drawFacts(
    [t("fairness.commitment"), code(draw.commitment)],
    [t("fairness.digest"), code(draw.entries_sha256)],
    [t("fairness.value"), draw.public_value],
    [t("fairness.seed"), code(draw.seed) ?? t("fairness.secret")],
    [t("fairness.verify"), draw.seed && code(`flashmall verify-draw ${url}`)]);
  facts.classList.add("proof");
  openDialog({ title: offer.title, wide: true }, facts, make("a", { className: "text-button", href: url, download: `draw-${offer.id}.json` }, t("fairness.download")));
}

/** @param {Sale} sale */
export async function drawLines(sale) {
  const isDraw = sale.mode === "draw";
  /** @type {Map<string, Draw>} */
  const draws = new Map();
  /** @type {(string | undefined)[]} Of the rows that are shown. */
  let statuses = [];
  const drawOf = (/** @type {Offer} */ offer) => /** @type {Draw} */ (draws.get(offer.id));

  async function giveValue() {
    const given = await formDialog({
      title: t("fairness.give"),
      fields: [
        make("p", {}, sale.public_value_source),
        textField("value", t("fairness.value"), { max: 200, hint: t("fairness.give_hint") }),
      ],
      submit: (values) => admin("PUT", `/sales/${sale.id}/public-value`, values),
    });
    if (!given) return;
    toast();
    await list.reload();
    while (statuses.includes("drawing")) await sleep(drawingPollMs).then(list.reload);
  }
  const give = drawButton(t("fairness.give"), giveValue, { kind: "main", name: "give" });

  /** @type {(import("./ui/list.js").Column<Offer> | false)[]} */
  const columns = [
    { label: t("fairness.offer"), cell: (o) => o.title },
    isDraw && { label: t("common.status"), cell: (o) => drawBadge(t(`draw_status.${drawOf(o).status}`), tones[drawOf(o).status]) },
    isDraw && { label: t("fairness.entries"), kind: "number", cell: (o) => count(drawOf(o).entry_count) },
    { label: t("fairness.quota"), kind: "number", cell: (o) => count(o.quota) },
    { label: t("fairness.held"), kind: "number", cell: (o) => count(o.held) },
    { label: t("fairness.sold"), kind: "number", cell: (o) => count(o.sold) },
    { label: t("fairness.waiting"), kind: "number", cell: (o) => count(o.waiting) },
    {
      label: t("common.actions"),
      kind: "actions",
      cell: (o) => [
        drawButton(t("fairness.line"), () => showLine(o), { kind: "text", name: "line" }),
        isDraw && drawButton(t("fairness.record"), async () => showRecord(o, drawOf(o)), { kind: "text", name: "record" }),
      ],
    },
  ];
  /** @type {List} */
  const list = await drawList({
    path: `/sales/${sale.id}/offers`,
    columns,
    tools: [drawButton(t("fairness.refresh"), () => list.reload(), { name: "refresh" }), give],
    /** @param {Offer[]} offers */
    async prepare(offers) {
      const unfinished = offers.filter((o) => isDraw && draws.get(o.id)?.status !== "drawn");
      await Promise.all(unfinished.map(async (o) => draws.set(o.id, await adminRead(`/offers/${o.id}/draw`))));
      statuses = offers.map((o) => draws.get(o.id)?.status);
      give.hidden = !statuses.includes("awaiting_value");
    },
  });
  return list;
}

/** @param {Sale} sale */
export async function drawInvites(sale) {
  const path = `/sales/${sale.id}/invites`;

  /** @param {Record<string, any>} values */
  async function send({ kind, names }) {
    const all = String(names).split("\n").map((name) => name.trim()).filter(Boolean);
    /** @type {{invited: number, unknown: string[]}} */
    const total = { invited: 0, unknown: kind === "buyer_ids" ? all.filter((name) => !/^[1-9]\d{0,18}$/.test(name)) : [] };
    const malformed = new Set(total.unknown);
    const wanted = all.filter((name) => !malformed.has(name));
    for (let at = 0; at < wanted.length; at += namesPerRequest) {
      const { invited, unknown } = await admin("POST", path, { [kind]: wanted.slice(at, at + namesPerRequest) });
      total.invited += invited;
      total.unknown.push(...unknown);
    }
    return total;
  }

  async function add() {
    const added = await formDialog({
      title: t("fairness.invite"),
      fields: [
        selectField("kind", t("fairness.named_by"), choicesOf("invite_by", ["emails", "external_ids", "buyer_ids"])),
        textField("names", t("fairness.names"), { lines: 8, hint: t("fairness.names_hint") }),
      ],
      submit: send,
    });
    if (typeof added !== "object") return;
    const title = t("fairness.invited", { Count: count(added.invited) });
    if (added.unknown.length === 0) toast(title);
    else openDialog({ title }, make("label", { className: "field" }, t("fairness.unknown"), make("textarea", { name: "unknown", rows: 8, readOnly: true }, added.unknown.join("\n"))));
    await list.reload();
  }

  /** @param {{buyer_id: string}} invite */
  async function remove({ buyer_id: buyer }) {
    if (!(await confirmed(t("fairness.ask_remove")))) return;
    await admin("DELETE", `${path}/${buyer}`);
    await list.reload();
  }

  /** @type {import("./ui/list.js").Column<{buyer_id: string, email?: string, external_id?: string}>[]} */
  const columns = [
    { label: t("fairness.buyer"), cell: (invite) => drawBuyer(invite.buyer_id) },
    { label: t("common.email"), cell: (invite) => invite.email ?? "—" },
    { label: t("invite_by.external_ids"), cell: (invite) => invite.external_id ?? "—" },
    { label: t("common.actions"), kind: "actions", cell: (invite) => drawButton(t("common.remove"), () => remove(invite), { kind: "danger", name: "uninvite" }) },
  ];
  const list = await drawList({ path, columns, empty: t("fairness.no_invites"), tools: [drawButton(t("fairness.invite"), add, { kind: "main", name: "invite" })] });
  return list;
}
