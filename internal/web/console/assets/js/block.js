// Blocking a buyer, which the list of buyers and the look-up share.

import { t } from "./lib/text.js";
import { admin } from "./ui/admin.js";
import { formDialog } from "./ui/dialog.js";
import { selectField, textField } from "./ui/fields.js";

const blockSeconds = { hour: 3600, day: 86_400, week: 7 * 86_400, month: 30 * 86_400 };

/**
 * Asks for how long and why, and blocks.
 * @param {string} id
 * @param {string} name
 */
export function block(id, name) {
  const spans = Object.entries(blockSeconds).map(([span, seconds]) => /** @type {[string, string]} */ ([String(seconds), t(`block_span.${span}`)]));
  return formDialog({
    title: t("buyers.block_whom", { Name: name }),
    label: t("buyers.block"),
    fields: [
      selectField("seconds", t("buyers.block_for"), spans, { optional: true, none: t("buyers.until_lifted") }),
      textField("reason", t("stock.reason"), { optional: true, max: 255 }),
    ],
    submit: ({ seconds, reason }) => admin("POST", `/buyers/${id}/block`, { seconds: seconds && Number(seconds), reason }),
  });
}
