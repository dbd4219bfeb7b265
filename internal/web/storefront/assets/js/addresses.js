// The buyer's addresses, and the dialog that edits one.

import { onSubmit } from "./lib/actions.js";
import { api, read } from "./lib/api.js";
import { find, make, part, say } from "./lib/dom.js";
import { drawChoice } from "./lib/parts.js";
import { t } from "./lib/text.js";

/** @typedef {{recipient: string, phone: string, region: string, street: string}} Place */
/** @typedef {Place & {id: string}} Address */

const placeFields = /** @type {const} */ (["recipient", "phone", "region", "street"]);

/** @returns {Promise<Address[]>} */
export const readAddresses = async () => (await read("/addresses?limit=1000")).items;

/**
 * @param {Place} a
 * @param {Place | undefined} b
 */
export const samePlace = (a, b) => placeFields.every((name) => a[name] === b?.[name]);

/** @param {Place} place */
export const drawPlace = (place) =>
  make("span", { className: "place" }, make("strong", {}, `${place.recipient} · ${place.phone}`), make("span", {}, `${place.region} ${place.street}`));

/**
 * @param {Address[]} addresses
 * @param {string | undefined} chosen
 */
export const drawAddressChoices = (addresses, chosen) => addresses.map(({ id, ...place }) => drawChoice("address", id, id === chosen, drawPlace(place)));

/**
 * Prepares the dialog. The function returned opens it on an address, or on a new one.
 * @param {(saved: Address) => Promise<unknown>} onSaved
 * @returns {(address?: Address) => void}
 */
export function addressEditor(onSaved) {
  const dialog = find("#address-dialog", HTMLDialogElement);
  const form = find("form", HTMLFormElement, dialog);
  /** @type {Address | undefined} */
  let editing;
  part(".dismiss", dialog).addEventListener("click", () => dialog.close());
  onSubmit(form, async (place) => {
    const saved = await (editing ? api("PUT", `/addresses/${editing.id}`, place) : api("POST", "/addresses", place));
    editing = saved;
    await onSaved(saved);
    dialog.close();
  });
  return (address) => {
    editing = address;
    say(part("h2", dialog), t(address ? "address.edit" : "address.add"));
    say(part("[role=alert]", dialog), "");
    for (const name of placeFields) find(`[name=${name}]`, HTMLInputElement, form).value = address?.[name] ?? "";
    dialog.showModal();
  };
}
