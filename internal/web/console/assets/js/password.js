import { t } from "./lib/text.js";
import { textField } from "./ui/fields.js";

/**
 * A new password, typed twice. Only the first is sent.
 * @param {string} name
 * @param {string} label
 */
export function newPasswordFields(name, label) {
  const first = textField(name, label, { type: "password", autocomplete: "new-password", hint: t("common.password_rule") });
  const again = textField("again", t("common.password_again"), { type: "password", autocomplete: "new-password" });
  for (const { control } of [first, again]) {
    control.addEventListener("input", () => again.control.setCustomValidity(first.value() === again.value() ? "" : t("common.password_differs")));
  }
  return [first, { ...again, value: () => undefined }];
}
