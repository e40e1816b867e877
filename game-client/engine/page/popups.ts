import { create } from "./dom.ts";

export interface Choice {
  label: string;
  detail?: string;
  run?(): void;
}

export interface Popup {
  title: string;
  text?: string;
  /** Without choices it is a banner, which leaves by itself and takes no input. */
  choices?: Choice[];
}

const BANNER_MS = 1100;

/** Shows pop-ups over an element one at a time, in the order they came. */
export class Popups {
  readonly #layer = create("div", { className: "popups", ariaLive: "polite" });
  /** The first is on the screen. */
  #queue: Popup[] = [];
  #timer?: ReturnType<typeof setTimeout>;

  constructor(parent: HTMLElement) {
    parent.append(this.#layer);
  }

  /** True while a pop-up waits for a choice. */
  get asking(): boolean {
    return this.#queue[0]?.choices !== undefined;
  }

  show(popup: Popup): void {
    if (this.#queue.push(popup) === 1) this.#present();
  }

  /** For when the game has moved on, and what they say is no longer true. */
  clear(): void {
    if (this.#queue.length === 0) return;
    this.#queue = [];
    this.#present();
  }

  #next(): void {
    this.#queue.shift();
    this.#present();
  }

  #present(): void {
    clearTimeout(this.#timer);
    this.#layer.replaceChildren();
    if (!this.#queue[0]) return;
    const { title, text, choices } = this.#queue[0];
    const card = create("div", {}, create("h2", {}, title), create("p", {}, text ?? ""));
    this.#layer.append(card);
    if (!choices) {
      card.className = "banner";
      this.#timer = setTimeout(() => this.#next(), BANNER_MS);
      return;
    }
    const buttons = choices.map(({ label, detail, run }) => {
      const onclick = (): void => {
        this.#next();
        run?.();
      };
      return create("button", { onclick }, create("b", {}, label), create("small", {}, detail ?? ""));
    });
    Object.assign(card, { className: "card", role: "dialog", ariaLabel: title });
    card.append(create("div", { className: "choices" }, ...buttons));
    buttons[0]?.focus();
  }
}
