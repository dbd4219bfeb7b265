// Both logging in and signing up: the form names its route.

import { onPress, onSubmit, report } from "../lib/actions.js";
import { Problem, api, persist, refused } from "../lib/api.js";
import { find, parts } from "../lib/dom.js";
import { moveOn, returnURL, tripOutcome, visitProvider } from "../session.js";

const outcome = tripOutcome();
if (outcome === "ok") moveOn(returnURL());
else if (outcome) report(outcome);

for (const button of parts("[data-login]")) {
  if (button instanceof HTMLButtonElement) onPress(button, () => visitProvider(`/login/${button.dataset.login}`));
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
  moveOn(returnURL());
});

for (const sample of parts("[data-email]")) {
  sample.addEventListener("click", () => {
    find("[name=email]", HTMLInputElement).value = sample.dataset.email ?? "";
    find("[name=password]", HTMLInputElement).value = sample.dataset.password ?? "";
    form.requestSubmit();
  });
}
