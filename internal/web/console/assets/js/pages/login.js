import { Problem, persist, refused } from "../lib/api.js";
import { fill, make } from "../lib/dom.js";
import { link, t } from "../lib/text.js";
import { request } from "../ui/admin.js";
import { textField } from "../ui/fields.js";
import { drawForm } from "../ui/form.js";
import { drawCard } from "../ui/parts.js";
import { roles } from "../grant.js";

/** Where to go afterwards. Anyone can write the query, so it counts only when it stays in the console. */
function returnPath() {
  const next = new URLSearchParams(location.search).get("next");
  return next?.startsWith(link("/")) && !/\.\.|%2e/i.test(next.split("?")[0]) ? next : link("/");
}

/** @param {Record<string, string>} credentials */
async function logIn(credentials) {
  try {
    // A busy shop sheds logins first.
    await persist(() => request("POST", "/staff/login", credentials), (problem) => {
      if (problem.code !== "busy") throw problem;
    });
  } catch (error) {
    throw refused(error, "unauthorized") ? new Problem(401, { code: "wrong_login" }) : error;
  }
  location.replace(returnPath());
}

/** @type {import("../ui/page.js").OpenPage} */
export default {
  open(root) {
    const email = textField("email", t("common.email"), { type: "email", autocomplete: "username" });
    const password = textField("password", t("common.password"), { type: "password", autocomplete: "current-password" });
    const form = drawForm({ fields: [email, password], label: t("login.title"), submit: logIn });
    /** @type {{emails: Record<string, string>, password: string} | null} */
    const samples = JSON.parse(document.querySelector("#samples")?.textContent ?? "null");
    /** @param {string} role */
    function trySample(role) {
      email.set(samples?.emails[role]);
      password.set(samples?.password);
      form.requestSubmit();
    }
    const drawSample = (/** @type {string} */ role) => make("button", { className: "chip", name: role, onclick: () => trySample(role) }, t(`role.${role}`));
    fill(root,
      drawCard("", make("h1", {}, t("login.heading")), form),
      samples ? drawCard(t("login.samples"), make("div", { className: "chips" }, ...roles.map(drawSample))) : make("p", { className: "muted centred" }, t("login.help")));
  },
};
