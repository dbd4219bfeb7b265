// Both logging in and signing up: the form names its route.

import { forgetCartCount } from "../cart.js";
import { onSubmit } from "../lib/actions.js";
import { Problem, api, persist, refused } from "../lib/api.js";
import { find, parts } from "../lib/dom.js";
import { link } from "../lib/text.js";

/** Where to go afterwards. Anyone can write the query, so it counts only when it stays on this site. */
function returnURL() {
  try {
    const url = new URL(new URLSearchParams(location.search).get("next") ?? link("/"), location.origin);
    if (url.origin === location.origin && url.protocol === location.protocol) return url.href;
  } catch {
    // Not a URL at all.
  }
  return link("/");
}

const form = find("#credentials", HTMLFormElement);
find("#other-way", HTMLAnchorElement).search = location.search;

onSubmit(form, async (credentials) => {
  try {
    // A busy shop sheds logins first. Any other failure is for the buyer to see.
    await persist(() => api("POST", form.dataset.route ?? "", credentials), (problem) => {
      if (problem.code !== "busy") throw problem;
    });
  } catch (error) {
    throw refused(error, "unauthorized") ? new Problem(401, { code: "wrong_login" }) : error;
  }
  // What an earlier buyer left unfinished in this tab is not this one's.
  sessionStorage.clear();
  forgetCartCount();
  location.replace(returnURL());
});

for (const sample of parts("[data-email]")) {
  sample.addEventListener("click", () => {
    find("[name=email]", HTMLInputElement).value = sample.dataset.email ?? "";
    find("[name=password]", HTMLInputElement).value = sample.dataset.password ?? "";
    form.requestSubmit();
  });
}
