// What every form, button and personal page does around its request.

import { Problem, explain, loginLink, refused } from "./api.js";
import { find, part, say } from "./dom.js";

/**
 * Shows a failure, or sends a buyer who is not signed in to log in.
 * @param {unknown} error
 * @param {HTMLElement} [alert]
 */
export function report(error, alert = part("#alert")) {
  if (refused(error, "unauthorized")) {
    location.replace(loginLink());
    return;
  }
  say(alert, explain(error));
  alert.scrollIntoView({ block: "nearest" });
}

/**
 * Fills a personal page.
 * @param {() => Promise<unknown>} work
 */
export async function load(work) {
  try {
    await work();
    part("#content").hidden = false;
  } catch (error) {
    report(error);
  }
  part("#loading").hidden = true;
}

/**
 * Where a button's failure shows: in its dialog, if that has an alert, or at the top of the page.
 * @param {HTMLElement} button
 */
const alertOf = (button) => /** @type {HTMLElement | undefined} */ (button.closest("dialog")?.querySelector("[role=alert]")) ?? part("#alert");

/**
 * Does a button's work. The button cannot be pressed again meanwhile.
 * @param {HTMLButtonElement} button
 * @param {() => Promise<unknown>} work
 * @param {HTMLElement} [alert]
 */
async function press(button, work, alert = alertOf(button)) {
  button.disabled = true;
  say(alert, "");
  try {
    await work();
  } catch (error) {
    report(error, alert);
  }
  button.disabled = false;
}

/**
 * @param {HTMLButtonElement} button
 * @param {() => Promise<unknown>} work
 */
export function onPress(button, work) {
  button.addEventListener("click", () => press(button, work));
  button.disabled = false;
  return button;
}

/**
 * Gives a form's fields to work, and points at the one that the API refuses.
 * @param {HTMLFormElement} form
 * @param {(fields: Record<string, FormDataEntryValue>) => Promise<unknown>} work
 */
export function onSubmit(form, work) {
  const button = find("[type=submit]", HTMLButtonElement, form);
  async function submit() {
    for (const input of form.elements) input.removeAttribute("aria-invalid");
    try {
      await work(Object.fromEntries(new FormData(form)));
    } catch (error) {
      const input = error instanceof Problem && form.elements.namedItem(error.body.field ?? "");
      if (input instanceof HTMLElement) {
        input.setAttribute("aria-invalid", "true");
        input.focus();
      }
      throw error;
    }
  }
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    press(button, submit, part("[role=alert]", form));
  });
  button.disabled = false;
}

/**
 * Asks before something that cannot be undone.
 * @param {string} question
 * @returns {Promise<boolean>}
 */
export function confirmed(question) {
  const dialog = find("#confirm", HTMLDialogElement);
  say(part("h2", dialog), question);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}
