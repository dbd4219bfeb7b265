import { confirmed, load, onPress, onSubmit, report } from "../lib/actions.js";
import { api, loginLink, read, refused } from "../lib/api.js";
import { find, part, parts, say } from "../lib/dom.js";
import { link, t } from "../lib/text.js";
import { moveOn, tripOutcome, visitProvider } from "../session.js";

const form = find("#password", HTMLFormElement);

onSubmit(form, async (passwords) => {
  say(part("#changed"), "");
  await api("POST", "/me/password", passwords);
  form.reset();
  say(part("#changed"), t("account.changed"));
});

onPress(find("#logout", HTMLButtonElement), async () => {
  await api("POST", "/logout");
  moveOn(link("/"));
});

async function show() {
  /** @type {[{id: string, email?: string}, {password: boolean, links: {provider: string, linked: boolean, name?: string}[]}]} */
  const [me, ways] = await Promise.all([read("/me"), read("/me/links")]);
  say(part("#who"), me.email ?? ways.links.find(({ name }) => name)?.name ?? me.id);
  // A buyer who came from another shop or a provider has no password here.
  form.hidden = !ways.password;
  for (const offer of parts("#set-password")) offer.hidden = ways.password || !me.email;
  for (const row of parts("[data-link]")) {
    const way = ways.links.find(({ provider }) => provider === row.dataset.link);
    row.toggleAttribute("data-linked", Boolean(way?.linked));
    say(part("span", row), way?.name ?? t(way?.linked ? "social.is_linked" : "social.not_linked"));
    say(part("button", row), t(way?.linked ? "social.unlink" : "social.link"));
  }
}

/** @param {HTMLElement} row */
async function toggle(row) {
  const route = `/me/links/${row.dataset.link}`;
  if (!row.hasAttribute("data-linked")) {
    await visitProvider(route);
  } else if (await confirmed(t("social.confirm_unlink", { Provider: part("b", row).textContent ?? "" }))) {
    await api("DELETE", route);
    await show();
  }
}

for (const row of parts("[data-link]")) {
  onPress(find("button", HTMLButtonElement, row), () => toggle(row).catch((error) => {
    if (!refused(error, "login_too_old")) throw error;
    location.assign(`${loginLink()}#outcome=login_too_old`);
  }));
}

const outcome = tripOutcome();
if (outcome && outcome !== "ok") report(outcome);
load(show);
