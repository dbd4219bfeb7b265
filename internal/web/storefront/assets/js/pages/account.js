import { forgetCartCount } from "../cart.js";
import { load, onPress, onSubmit } from "../lib/actions.js";
import { api, read } from "../lib/api.js";
import { find, part, say } from "../lib/dom.js";
import { link, t } from "../lib/text.js";

const form = find("#password", HTMLFormElement);

onSubmit(form, async (passwords) => {
  say(part("#changed"), "");
  await api("POST", "/me/password", passwords);
  form.reset();
  say(part("#changed"), t("account.changed"));
});

onPress(find("#logout", HTMLButtonElement), async () => {
  await api("POST", "/logout");
  forgetCartCount();
  location.assign(link("/"));
});

load(async () => {
  const me = await read("/me");
  say(part("#who"), me.email ?? me.id);
  // A buyer who came from another shop has no password here.
  form.hidden = !me.email;
});
