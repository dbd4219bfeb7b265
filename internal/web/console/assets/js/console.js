// The frame: who is logged in, the menu of their role, and the page that the path names.

import { load } from "./lib/actions.js";
import { fill, find, make, part } from "./lib/dom.js";
import { link, rememberLanguage, t } from "./lib/text.js";
import { adminRead } from "./ui/admin.js";
import { menuGroups } from "./ui/page.js";
import { drawBadge, drawEmpty, drawIcon } from "./ui/parts.js";

/** @typedef {import("./ui/page.js").Me} Me */
/** @typedef {{name: string, title: string, page: import("./ui/page.js").Page | import("./ui/page.js").OpenPage}} Entry */

const language = find("#language", HTMLButtonElement);
language.addEventListener("click", () => {
  rememberLanguage(language.value);
  location.reload();
});

const menuSwitch = part("#menu-switch");
menuSwitch.addEventListener("click", () => (menuSwitch.ariaExpanded = String(document.body.classList.toggle("menu-open"))));

// The back button must not bring back what was seen before logging out.
addEventListener("pageshow", (event) => event.persisted && location.reload());

/** @type {Entry[]} */
const entries = await Promise.all(
  (document.documentElement.dataset.pages ?? "").split(" ").map(async (name) => ({
    name,
    title: t(`${name.replaceAll("-", "_")}.title`),
    page: (await import(`./pages/${name}.js`)).default,
  })),
);

/**
 * The pages in a role's menu, in order.
 * @param {Me} me
 */
const menuOf = (me) =>
  entries
    .flatMap(({ name, title, page }) => ("roles" in page && page.menu && page.roles.includes(me.role) ? [{ name, title, ...page.menu }] : []))
    .sort((a, b) => menuGroups.indexOf(a.group) - menuGroups.indexOf(b.group) || a.order - b.order);

/**
 * @param {Me} me
 * @param {string} current
 */
function drawFrame(me, current) {
  const menu = menuOf(me);
  const drawGroup = (/** @type {string} */ group) => {
    const links = menu
      .filter((entry) => entry.group === group)
      .map(({ name, title, icon }) => make("a", { href: link(`/${name}`), ariaCurrent: name === current ? "page" : null }, drawIcon(icon), title));
    return links.length > 0 && make("section", {}, make("h2", {}, t(`menu.${group}`)), ...links);
  };
  fill(part("#menu"), ...menuGroups.map(drawGroup));
  document.querySelector("#menu [aria-current]")?.scrollIntoView({ block: "nearest" });
  fill(part("#me"), make("a", { href: link("/account") }, make("span", {}, me.display_name || me.name), drawBadge(me.merchant_name || t(`role.${me.role}`))));
}

const [name = "", ...path] = location.pathname.split("/").slice(2).filter(Boolean);
const entry = entries.find((each) => each.name === name);
const root = part("#content");
if (entry) document.title = `${entry.title} · ${document.title}`;

await load(async () => {
  const page = entry?.page;
  if (page && "open" in page) {
    document.body.classList.add("bare");
    return page.open(root);
  }
  /** @type {Me} */
  const me = await adminRead("/me");
  drawFrame(me, name);
  if (!name) return location.replace(link(`/${menuOf(me)[0]?.name ?? "account"}`));
  if (!page?.roles.includes(me.role)) return fill(root, drawEmpty(t(page ? "refusal.forbidden" : "missing.title")));
  return page.draw({ root, me, path, query: new URLSearchParams(location.search) });
});
