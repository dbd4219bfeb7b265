// The role of a member of staff or of an API key.

import { t } from "./lib/text.js";
import { choicesOf, selectField } from "./ui/fields.js";
import { drawBadge, drawPair } from "./ui/parts.js";

/** @typedef {{role: import("./ui/page.js").Role, merchant_id?: string}} Grant */

export const roles = /** @type {const} */ (["operator", "support", "merchant"]);

/**
 * A role, and the merchant that is asked for only with the merchant's role.
 * @param {Map<string, string>} merchants
 * @param {Partial<Grant>} grant
 */
export function grantFields(merchants, grant) {
  const role = selectField("role", t("common.role"), choicesOf("role", roles), { value: grant.role, hint: t("role.hint") });
  const merchant = selectField("merchant_id", t("common.merchant"), [...merchants].reverse(), { value: grant.merchant_id });
  return { fields: [role, merchant], onChange: () => void (merchant.element.hidden = role.value() !== "merchant") };
}

/**
 * @param {Map<string, string>} merchants
 * @param {Grant} grant
 */
export const drawGrant = (merchants, { role, merchant_id: merchant }) =>
  drawPair(drawBadge(t(`role.${role}`), role === "operator" ? "info" : ""), merchant && merchants.get(merchant));
