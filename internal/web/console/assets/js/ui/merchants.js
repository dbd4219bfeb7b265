// The merchants' names, which several pages show and offer.

import { t } from "../lib/text.js";
import { adminReadAll } from "./admin.js";

/**
 * Reads the name of each merchant by id, oldest first. A merchant gets only their own.
 * [...names] are the choices of a selectField.
 * @returns {Promise<Map<string, string>>}
 */
export const readMerchants = async () => new Map((await adminReadAll("/merchants")).reverse().map(({ id, name }) => [id, name || t("common.house")]));
