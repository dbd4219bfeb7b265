import { confirmed } from "../lib/actions.js";
import { fill, make } from "../lib/dom.js";
import { t } from "../lib/text.js";
import { admin, adminRead } from "../ui/admin.js";
import { formDialog, showSecret, toast } from "../ui/dialog.js";
import { textField } from "../ui/fields.js";
import { drawList } from "../ui/list.js";
import { drawBadge, drawButton, drawCard, drawFacts, drawHeading, drawPair } from "../ui/parts.js";

/** @typedef {{id: string, name: string, redirect_uris: string[], post_logout_redirect_uris?: string[], backchannel_logout_uri?: string, secret?: string}} Site */

/**
 * A list of URLs, one to a line.
 * @param {string} name
 * @param {string} label
 * @param {string[] | undefined} urls
 * @param {{hint?: string, optional?: boolean}} options
 */
function urlsField(name, label, urls, options) {
  const field = textField(name, label, { ...options, value: urls?.join("\n"), lines: 2 });
  return { ...field, value: () => field.value().split(/\s+/).filter(Boolean) };
}

/** @param {Site} site */
function reveal({ id, name, secret = "" }) {
  const dialog = showSecret(t("sso.secret_of", { Name: name }), secret);
  dialog.querySelector(".stack")?.append(drawFacts([t("sso.client_id"), id]));
}

/** @type {import("../ui/page.js").Page} */
export default {
  roles: ["operator"],
  menu: { group: "shop", order: 45, icon: "M14 4h5v16h-5M3 12h11m-4-4 4 4-4 4" },
  async draw({ root }) {
    /** @type {{issuer: string, providers: {name: string, label: string, callback_url: string}[], password_reset: boolean}} */
    const setup = await adminRead("/sign-in");

    /** @param {Site} [site] */
    async function edit(site) {
      const saved = await formDialog({
        title: site?.name ?? t("sso.add"),
        fields: [
          textField("name", t("common.name"), { value: site?.name, max: 64 }),
          urlsField("redirect_uris", t("sso.redirects"), site?.redirect_uris, { hint: t("sso.urls_hint") }),
          urlsField("post_logout_redirect_uris", t("sso.after_logout"), site?.post_logout_redirect_uris, { optional: true }),
          textField("backchannel_logout_uri", t("sso.backchannel"), { type: "url", value: site?.backchannel_logout_uri, optional: true, hint: t("sso.backchannel_hint") }),
        ],
        submit: (values) => (site ? admin("PUT", `/sso-clients/${site.id}`, values) : admin("POST", "/sso-clients", values)),
      });
      if (!saved) return;
      if (site) toast();
      else reveal(saved);
      await list.reload();
    }

    /** @param {Site} site */
    async function renew({ id, name }) {
      if (await confirmed(t("sso.ask_renew", { Name: name }))) reveal(await admin("POST", `/sso-clients/${id}/secret`));
    }

    /** @param {Site} site */
    async function remove({ id, name }) {
      if (!(await confirmed(t("sso.ask_remove", { Name: name })))) return;
      await admin("DELETE", `/sso-clients/${id}`);
      await list.reload();
    }

    /** @type {import("../ui/list.js").Column<Site>[]} */
    const columns = [
      { label: t("sso.site"), cell: (s) => drawPair(s.name, s.id) },
      { label: t("sso.redirects"), cell: (s) => s.redirect_uris.map((url) => make("div", {}, url)) },
      { label: t("sso.told"), cell: (s) => (s.backchannel_logout_uri ? drawBadge(t("sso.told_yes"), "good") : drawBadge(t("sso.told_no"), "warn")) },
      {
        label: t("common.actions"),
        kind: "actions",
        cell: (s) => [
          drawButton(t("common.edit"), () => edit(s), { kind: "text", name: "edit" }),
          drawButton(t("sso.renew"), () => renew(s), { kind: "text", name: "renew" }),
          drawButton(t("common.remove"), () => remove(s), { kind: "danger", name: "remove" }),
        ],
      },
    ];
    const list = await drawList({ path: "/sso-clients", columns, empty: t(setup.issuer ? "sso.none" : "refusal.public_url_needed") });
    fill(root,
      drawHeading({ title: t("sso.title"), about: t("sso.about") }, setup.issuer !== "" && drawButton(t("sso.add"), () => edit(), { kind: "main", name: "add" })),
      list.element,
      drawCard(t("sso.setup"), drawFacts(
        [t("sso.issuer"), setup.issuer],
        [t("sso.reset"), t(setup.password_reset ? "sso.reset_on" : "sso.reset_off")],
        ...setup.providers.map((p) => /** @type {[string, string]} */ ([t("sso.callback", { Name: p.label }), p.callback_url])))));
  },
};
