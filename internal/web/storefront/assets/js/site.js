// What every page does.

import { showCartCount } from "./cart.js";
import { find } from "./lib/dom.js";
import { rememberLanguage } from "./lib/text.js";

const languageSwitch = find("#language", HTMLAnchorElement);
const aimSwitch = () => (languageSwitch.href = `/${languageSwitch.hreflang}${location.pathname.replace(/^\/(zh|en)(?=\/|$)/, "")}${location.search}`);
aimSwitch();
languageSwitch.addEventListener("click", () => {
  // A page may have changed its query since it loaded.
  aimSwitch();
  rememberLanguage(languageSwitch.hreflang);
});

showCartCount();
addEventListener("storage", showCartCount);
addEventListener("pageshow", (event) => event.persisted && showCartCount());

// The back button must not bring back what a buyer saw before logging out or paying.
addEventListener("pageshow", (event) => event.persisted && document.querySelector("#content") && location.reload());
