// A form of fields, which sends their values and points at the one that is refused.

import { onSubmit } from "../lib/actions.js";
import { Problem } from "../lib/api.js";
import { make } from "../lib/dom.js";
import { t } from "../lib/text.js";
import { wordsFor } from "./admin.js";
import { drawActions } from "./parts.js";

/** @typedef {import("./fields.js").Field} Field */
/** @typedef {import("../lib/dom.js").Child} Child */

/**
 * @typedef {object} Form
 * @property {(Field | Child)[]} fields Anything between the fields is shown as it is.
 * @property {(values: Record<string, any>) => Promise<unknown>} submit Gets each field's value by its name.
 * @property {string} [label] The button's; "Save" by default.
 * @property {(values: Record<string, any>) => void} [onChange] Also called at the start: the place to hide and show fields.
 */

/**
 * @param {Field | Child} item
 * @returns {item is Field}
 */
const isField = (item) => typeof item === "object" && !(item instanceof Node);

/** @param {Field[]} fields */
export const valuesOf = (fields) => Object.fromEntries(fields.filter((f) => !f.element.hidden).map((f) => [f.name, f.value()]));

/**
 * @param {Form} form
 * @param {Child[]} buttons Shown before its own.
 */
export function drawForm({ fields: items, submit, label = t("site.save"), onChange }, ...buttons) {
  const fields = items.filter(isField);
  // A disabled fieldset is what keeps the browser from checking a hidden field.
  const holders = new Map(fields.map((f) => [f, make("fieldset", {}, f.element)]));
  const alert = make("p", { className: "alert", role: "alert" });
  const form = make("form", { className: "form" },
    ...items.map((item) => (isField(item) ? holders.get(item) : item)),
    alert,
    drawActions(...buttons, make("button", { type: "submit", className: "button" }, label)));
  function changed() {
    onChange?.(Object.fromEntries(fields.map((f) => [f.name, f.value()])));
    for (const [f, holder] of holders) holder.disabled = holder.hidden = Boolean(f.element.hidden);
  }
  form.addEventListener("change", changed);
  changed();
  onSubmit(form, async () => {
    try {
      await submit(valuesOf(fields));
    } catch (error) {
      const refused = error instanceof Problem && fields.find((f) => f.name === error.body.field);
      if (refused) error.words = wordsFor(error.body, refused.label);
      throw error;
    }
  });
  return form;
}
