import "driver.js/dist/driver.css";
import { driver } from "driver.js";
import { z } from "zod";
import { reducedMotion } from "./dom.ts";
import { type Stored, stored } from "./stored.ts";

export interface Lesson {
  /** The control to use. The rest of the screen is dimmed, and still takes input. */
  element: Element;
  title: string;
  description: string;
}

const SKIPPED = "*";

/** Teaches each control once, when it is first needed. A lesson ends when the player does it; Escape skips them all. */
export class Tutorial {
  readonly #learnt: Stored<string[]>;
  readonly #known: Set<string>;
  #showing?: string;
  readonly #driver = driver({
    animate: !reducedMotion(),
    overlayOpacity: 0.6,
    stageRadius: 16,
    stagePadding: 4,
    focus: "none",
    scrollIntoView: false,
    // The arrow keys belong to the game.
    allowKeyboardControl: false,
    // So does a drag, wherever it begins.
    allowPageInteraction: true,
    onCloseClick: () => this.learnt(SKIPPED),
  });

  constructor(game: string) {
    this.#learnt = stored(`${game}/tutorial`, z.array(z.string()));
    this.#known = new Set(this.#learnt.read());
    addEventListener("keydown", (event) => event.key === "Escape" && this.learnt(SKIPPED));
  }

  /** It may be called each frame: `prepare` runs only when the lesson is about to appear. */
  teach(name: string, prepare: () => Lesson): void {
    if (this.#showing === name || this.#known.has(name) || this.#known.has(SKIPPED)) return;
    this.#showing = name;
    const { element, title, description } = prepare();
    this.#driver.highlight({ element, popover: { title, description, showButtons: ["close"], align: "center" } });
  }

  learnt(name: string): void {
    this.hide();
    if (!this.#known.has(name)) this.#learnt.write([...this.#known.add(name)]);
  }

  /** The lesson comes again the next time that it is needed. */
  hide(): void {
    if (this.#showing) this.#driver.destroy();
    this.#showing = undefined;
  }
}
