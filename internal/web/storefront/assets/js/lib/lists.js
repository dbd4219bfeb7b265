// A list that the API gives a page at a time.

import { onPress } from "./actions.js";
import { read } from "./api.js";
import { find, part } from "./dom.js";

/**
 * Draws the first page into root's ul, and has its .more button draw the next.
 * @template T
 * @param {HTMLElement} root
 * @param {string} path
 * @param {(item: T) => HTMLElement} drawItem
 */
export function fillList(root, path, drawItem) {
  const list = part("ul", root);
  const more = find(".more", HTMLButtonElement, root);
  let cursor = "";
  async function addPage() {
    const { items, next } = await read(`${path}?limit=20${cursor && `&cursor=${cursor}`}`);
    list.append(...items.map(drawItem));
    cursor = next;
    more.hidden = !next;
    part(".empty", root).hidden = list.childElementCount > 0;
  }
  onPress(more, addPage);
  return addPage();
}
