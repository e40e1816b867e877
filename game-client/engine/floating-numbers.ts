import type { Sprites } from "./draw/sprites.ts";
import { Pool } from "./pool.ts";
import { eases } from "./tweens.ts";

const MAX_NUMBERS = 32;
const LIFE_MS = 900;
const POP_SHARE = 0.2;

/** Damage and the like: numbers that pop up, rise and fade. With reduced motion they only fade. */
export class FloatingNumbers {
  readonly #pool = new Pool(MAX_NUMBERS, () => ({ text: "", x: 0, y: 0, em: 0, color: 0, ageMs: 0 }));
  readonly #reducedMotion: () => boolean;

  constructor(reducedMotion: () => boolean) {
    this.#reducedMotion = reducedMotion;
  }

  get count(): number {
    return this.#pool.size;
  }

  show(text: string, x: number, y: number, em: number, color: number): void {
    Object.assign(this.#pool.take() ?? {}, { text, x, y, em, color, ageMs: 0 });
  }

  update(frameMs: number): void {
    for (let i = this.#pool.size - 1; i >= 0; i--) {
      const number = this.#pool.at(i);
      number.ageMs += frameMs;
      if (number.ageMs >= LIFE_MS) this.#pool.release(i);
    }
  }

  /** `upright` is the camera's roll. */
  draw(sprites: Sprites, upright = 0): void {
    for (let i = 0; i < this.#pool.size; i++) {
      const { text, x, y, em, color, ageMs } = this.#pool.at(i);
      const age = ageMs / LIFE_MS;
      const travelled = this.#reducedMotion() ? 1 : age;
      const rise = em * (0.6 + eases.snappy(travelled));
      sprites.at(x, y, upright, eases.overshoot(Math.min(1, travelled / POP_SHARE)), Math.min(1, (1 - age) * 3));
      sprites.color(0x000000, 0.6).text(text, em * 0.04, rise - em * 0.06, em);
      sprites.color(color).text(text, 0, rise, em);
    }
  }
}
