// What every page does.

import { find } from "./lib/dom.js";

const yearSeconds = 365 * 86400;
const languageSwitch = find("#language", HTMLAnchorElement);
languageSwitch.href = `/${languageSwitch.hreflang}${location.pathname.replace(/^\/(zh|en)(?=\/|$)/, "")}${location.search}`;
languageSwitch.addEventListener("click", () => {
  document.cookie = `flashmall_language=${languageSwitch.hreflang}; Path=/; Max-Age=${yearSeconds}; SameSite=Lax`;
});

// The back button must not bring back what a buyer saw before logging out or paying.
addEventListener("pageshow", (event) => event.persisted && document.querySelector("#content") && location.reload());
