// What appears above the page. To ask before a step that cannot be undone, use confirmed in lib/actions.js.

import { make, part, say } from "../lib/dom.js";
import { t } from "../lib/text.js";
import { drawForm } from "./form.js";
import { drawButton, drawIcon } from "./parts.js";

/** @typedef {import("../lib/dom.js").Child} Child */

/**
 * Opens a dialog, which is gone once closed.
 * @param {{title: string, wide?: boolean}} options
 * @param {Child[]} children
 */
export function openDialog({ title, wide }, ...children) {
  const close = make("button", { type: "button", className: "plain close", ariaLabel: t("site.close"), onclick: () => dialog.close() }, drawIcon("m6 6 12 12M18 6 6 18"));
  const dialog = make("dialog", { className: wide ? "sheet wide" : "sheet", ariaLabel: title },
    make("h2", {}, title),
    make("p", { className: "alert", role: "alert" }),
    make("div", { className: "stack" }, ...children),
    close);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Opens a form in a dialog, which closes when submit succeeds.
 * @template T
 * @param {Omit<import("./form.js").Form, "submit"> & {title: string, wide?: boolean, submit: (values: Record<string, any>) => Promise<T>}} options
 * @returns {Promise<T | true | undefined>} What submit gave, true if that was nothing, or undefined if it was given up.
 */
export function formDialog({ title, wide, submit, ...form }) {
  return new Promise((resolve) => {
    /** @param {Record<string, any>} values */
    async function finish(values) {
      resolve((await submit(values)) ?? true);
      dialog.close();
    }
    const cancel = make("button", { type: "button", className: "button quiet", onclick: () => dialog.close() }, t("site.cancel"));
    const dialog = openDialog({ title, wide }, drawForm({ ...form, submit: finish }, cancel));
    dialog.addEventListener("close", () => resolve(undefined));
  });
}

/**
 * Shows a secret that the shop will not show again.
 * @param {string} title
 * @param {string} secret
 */
export function showSecret(title, secret) {
  const shown = make("input", { className: "secret", readOnly: true, value: secret, ariaLabel: title, onfocus: () => shown.select() });
  // Browsers keep the clipboard from pages that are not on https.
  const copy = isSecureContext && drawButton(t("common.copy"), () => navigator.clipboard.writeText(secret).then(() => toast(t("common.copied"))));
  return openDialog({ title }, make("p", { className: "muted" }, t("common.shown_once")), make("div", { className: "row" }, shown, copy));
}

let toastTimer = 0;

/**
 * Says for a moment that something was done.
 * @param {string} [text]
 */
export function toast(text = t("common.saved")) {
  const element = part("#toast");
  // Showing it anew puts it above any dialog.
  element.togglePopover(false);
  element.showPopover();
  say(element, text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.hidePopover(), 3000);
}
