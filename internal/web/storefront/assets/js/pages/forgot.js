import { onSubmit } from "../lib/actions.js";
import { api } from "../lib/api.js";
import { find, part, say } from "../lib/dom.js";
import { t } from "../lib/text.js";

onSubmit(find("#forgot", HTMLFormElement), async ({ email }) => {
  say(part("#sent"), "");
  await api("POST", "/accounts/password-resets", { email, language: document.documentElement.dataset.language });
  say(part("#sent"), t("forgot.sent"));
});
