// The captcha's dialog: a slider for touch, mouse and keyboard, or spoken digits instead.

import { Problem } from "./lib/api.js";
import { fill, make, say } from "./lib/dom.js";
import { t } from "./lib/text.js";

/** @typedef {{id: string, picture?: string, piece?: string, audio?: string}} Puzzle */

// In the picture's own pixels.
const width = 320;
const pieceWidth = 60;

export class Captcha {
  #load;
  #spoken = false;
  #body = make("div", { className: "stack" });
  #alert = make("p", { className: "alert", role: "alert" });
  #swap = make("button", { type: "button", id: "captcha-swap", className: "button quiet small" });
  #another = make("button", { type: "button", id: "captcha-another", className: "button quiet small" }, t("captcha.another"));
  #cancel = make("button", { type: "button", id: "captcha-cancel", className: "button quiet small" }, t("site.close"));
  #form = make("form", { className: "stack" }, make("h2", {}, t("captcha.title")), this.#alert, this.#body,
    make("div", { className: "actions" }, this.#swap, this.#another, this.#cancel));
  #dialog = make("dialog", { id: "captcha", ariaLabel: t("captcha.title") }, this.#form);

  /** @param {(query: string) => Promise<Puzzle>} load */
  constructor(load) {
    this.#load = load;
    this.#cancel.addEventListener("click", () => this.#dialog.close());
    this.#form.addEventListener("submit", (event) => event.preventDefault());
    document.body.append(this.#dialog);
  }

  /**
   * Shows puzzles until the buyer answers one, and returns what a ticket request carries.
   * It throws the Problem "captcha_closed" if the buyer closes the dialog.
   * @returns {Promise<string>}
   */
  async solution() {
    for (;;) {
      const wasOpen = this.#dialog.open;
      const puzzle = await this.#load(this.#spoken ? `?audio=${document.documentElement.dataset.language}` : "");
      if (wasOpen && !this.#dialog.open) throw abandoned();
      const answer = await this.#ask(puzzle);
      if (answer !== undefined) return `${puzzle.id}:${answer}`;
    }
  }

  get shown() {
    return this.#dialog.open;
  }

  delayed() {
    say(this.#alert, t("captcha.wait"));
  }

  failed() {
    say(this.#alert, t("captcha.wrong"));
  }

  hide() {
    say(this.#alert, "");
    this.#dialog.close();
  }

  remove() {
    this.#dialog.close();
    this.#dialog.remove();
  }

  /**
   * Resolves to the answer, or to nothing when the buyer wants another puzzle.
   * @param {Puzzle} puzzle
   * @returns {Promise<string | undefined>}
   */
  #ask(puzzle) {
    const input = puzzle.audio ? this.#drawSpoken(puzzle) : this.#drawSlider(puzzle);
    this.#dialog.dataset.puzzle = puzzle.id;
    say(this.#swap, t(puzzle.audio ? "captcha.look" : "captcha.listen"));
    if (!this.#dialog.open) this.#dialog.showModal();
    input.focus();

    const listening = new AbortController();
    return new Promise((resolve, reject) => {
      /** @type {(target: EventTarget, event: string, outcome: () => void) => void} */
      const endOn = (target, event, outcome) => target.addEventListener(event, () => {
        listening.abort();
        input.disabled = true;
        say(this.#alert, "");
        outcome();
      }, { signal: listening.signal });
      endOn(this.#form, "submit", () => resolve(input.value));
      endOn(this.#another, "click", () => resolve(undefined));
      endOn(this.#swap, "click", () => {
        this.#spoken = !this.#spoken;
        resolve(undefined);
      });
      endOn(this.#dialog, "close", () => reject(abandoned()));
    });
  }

  /** @param {Puzzle} puzzle */
  #drawSlider({ picture, piece }) {
    const moving = make("img", { className: "piece", src: piece, alt: "", draggable: false });
    const slider = make("input", { type: "range", min: "0", max: String(width - pieceWidth), step: "2", value: "0", ariaLabel: t("captcha.slide") });
    slider.addEventListener("input", () => (moving.style.left = `${(100 * slider.valueAsNumber) / width}%`));
    // Letting go answers. A key changes the value too, so the keyboard answers with Enter.
    let byPointer = false;
    slider.addEventListener("pointerdown", () => (byPointer = true));
    slider.addEventListener("change", () => byPointer && this.#form.requestSubmit());
    slider.addEventListener("keydown", (event) => {
      byPointer = false;
      if (event.key !== "Enter") return;
      event.preventDefault();
      // No gap is at the start, and the key may still be down from pressing "buy".
      if (slider.valueAsNumber > 0) this.#form.requestSubmit();
    });
    fill(this.#body, make("div", { className: "puzzle" }, make("img", { src: picture, alt: t("captcha.picture"), draggable: false }), moving),
      slider, make("p", { className: "muted" }, t("captcha.slide"), " ", make("span", { className: "keys" }, t("captcha.keys"))));
    return slider;
  }

  /** @param {Puzzle} puzzle */
  #drawSpoken({ audio }) {
    const digits = make("input", { name: "digits", inputMode: "numeric", autocomplete: "off", pattern: "[0-9]{4}", maxLength: 4, required: true });
    fill(this.#body, make("audio", { src: audio, controls: true, autoplay: true, ariaLabel: t("captcha.recording") }),
      make("label", { className: "field" }, t("captcha.digits"), digits), make("button", { type: "submit", className: "button" }, t("captcha.confirm")));
    return digits;
  }
}

const abandoned = () => new Problem(403, { code: "captcha_closed" });
