import { onSubmit } from "../lib/actions.js";
import { api } from "../lib/api.js";
import { find } from "../lib/dom.js";
import { link } from "../lib/text.js";
import { moveOn, takeFragment } from "../session.js";

const tokenKey = "reset_token";

/** The tab keeps the token, so that it outlives a reload or a switch of language. */
function keepToken() {
  const token = takeFragment();
  // The link that skips to the content has a fragment too.
  if (token && !document.getElementById(token)) sessionStorage.setItem(tokenKey, token);
}

keepToken();
addEventListener("hashchange", keepToken);

onSubmit(find("#reset", HTMLFormElement), async ({ password }) => {
  await api("POST", "/accounts/password", { token: sessionStorage.getItem(tokenKey) ?? "", password });
  moveOn(link("/account"));
});
