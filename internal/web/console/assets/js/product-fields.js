// The product editor's pictures and specs, and the controls that its parts share.

import { drawThumbnail } from "./goods.js";
import { report } from "./lib/actions.js";
import { fill, make, say } from "./lib/dom.js";
import { t } from "./lib/text.js";
import { admin } from "./ui/admin.js";

/** @typedef {import("./lib/dom.js").Child} Child */
/** @typedef {import("./ui/fields.js").Field} Field */

const maxPictures = 20;
export const maxAttributes = 50;

/**
 * A button that changes only the form.
 * @param {string} label
 * @param {string} name
 * @param {() => unknown} onclick
 */
export const drawTool = (label, name, onclick) => make("button", { type: "button", className: "button quiet small", name, onclick }, label);

/** @param {() => unknown} onclick */
export const drawRemover = (onclick) => make("button", { type: "button", className: "plain remover", name: "remove", ariaLabel: t("common.remove"), onclick }, "×");

/**
 * One of the editor's larger parts.
 * @param {string} title
 * @param {string} hint
 * @param {Child[]} children
 */
export const drawSection = (title, hint, ...children) =>
  make("section", { className: "editor-section stack" }, make("div", {}, make("h2", {}, title), make("small", { className: "hint" }, hint)), ...children);

/**
 * Makes the inputs refuse the form while two of them have the same text.
 * @param {HTMLInputElement[]} inputs
 */
export function refuseRepeats(inputs) {
  const seen = new Set();
  for (const input of inputs) {
    const text = input.value.trim();
    input.setCustomValidity(text !== "" && seen.has(text) ? t("editor.repeated") : "");
    seen.add(text);
  }
}

/**
 * A button that uploads the files chosen with it, one after another. The form cannot be sent meanwhile.
 * @param {{label: string, alert: HTMLElement, room?: () => number}} options room is how many it takes, if that may be several.
 * @param {(url: string) => void} onUploaded
 */
export function drawUploader({ label, alert, room }, onUploaded) {
  const file = make("input", { type: "file", className: "unseen", ariaLabel: label, multiple: Boolean(room), accept: "image/jpeg,image/png,image/gif,image/webp" });
  const element = make("label", { className: "uploader", title: label }, file, make("span", { ariaHidden: "true" }, "+"));
  file.addEventListener("click", (event) => element.ariaBusy === "true" && event.preventDefault());
  file.addEventListener("change", async () => {
    const chosen = [...(file.files ?? [])];
    const taken = chosen.slice(0, room?.() ?? 1);
    say(alert, taken.length < chosen.length ? t("editor.too_many_pictures", { Max: maxPictures }) : "");
    element.ariaBusy = "true";
    file.setCustomValidity(t("editor.uploading"));
    for (const each of taken) await admin("POST", "/pictures", each).then(({ url }) => onUploaded(url), (error) => report(error, alert));
    file.setCustomValidity("");
    element.ariaBusy = "false";
    file.value = "";
  });
  return element;
}

/**
 * @param {string[]} urls
 * @returns {Field}
 */
export function galleryField(urls) {
  const alert = make("p", { className: "alert", role: "status" });
  const shown = make("div", { className: "gallery-pictures" });
  const uploader = drawUploader({ label: t("common.upload"), alert, room: () => maxPictures - urls.length }, (url) => set([...new Set([...urls, url])]));
  /** @param {string[]} wanted */
  function set(wanted) {
    urls = wanted;
    const earlier = (/** @type {number} */ at) => set([...urls.slice(0, at - 1), urls[at], urls[at - 1], ...urls.slice(at + 1)]);
    fill(shown, ...urls.map((url, at) =>
      make("figure", {}, drawThumbnail(url), drawRemover(() => set(urls.filter((_, other) => other !== at))),
        make("figcaption", {}, at === 0 ? t("editor.cover") : make("button", { type: "button", className: "text-button", name: "earlier", onclick: () => earlier(at) }, t("editor.earlier"))))));
    uploader.hidden = urls.length >= maxPictures;
  }
  set(urls);
  const element = drawSection(t("editor.pictures"), t("editor.pictures_hint"), make("div", { className: "gallery-field" }, shown, uploader), alert);
  return { name: "pictures", label: t("editor.pictures"), element, value: () => urls };
}

/**
 * @param {import("./goods.js").Attributes} specs
 * @returns {Field}
 */
export function specsField(specs) {
  const list = make("div", { className: "specs" });
  /** @type {Set<{name: HTMLInputElement, value: HTMLInputElement}>} */
  const rows = new Set();
  function check() {
    refuseRepeats([...rows].map((row) => row.name));
    // A row that is left wholly empty is passed over.
    for (const { name, value } of rows) name.required = value.required = name.value + value.value !== "";
    more.disabled = rows.size >= maxAttributes;
  }
  function add(name = "", value = "") {
    const input = (/** @type {string} */ field, /** @type {string} */ text, /** @type {number} */ maxLength) =>
      make("input", { name: `spec-${field}`, value: text, maxLength, placeholder: t(`editor.spec_${field}`), ariaLabel: t(`editor.spec_${field}`), oninput: check });
    const row = { name: input("name", name, 50), value: input("value", value, 200) };
    const element = make("div", { className: "field" }, row.name, row.value, drawRemover(() => {
      rows.delete(row);
      element.remove();
      check();
    }));
    rows.add(row);
    list.append(element);
    check();
    return row;
  }
  const more = drawTool(t("editor.add_spec"), "add-spec", () => add().name.focus());
  for (const [name, value] of Object.entries(specs)) add(name, value);
  return {
    name: "specs",
    label: t("editor.specs"),
    element: drawSection(t("editor.specs"), t("editor.specs_hint"), list, make("div", {}, more)),
    value: () => Object.fromEntries([...rows].filter((row) => row.name.required).map((row) => [row.name.value.trim(), row.value.value.trim()])),
  };
}
