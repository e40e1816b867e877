/** These match the console's definition of a hitch, at its default target of 60 frames a second. */
const LEAST_MS = 2000 / 60;
const TIMES_USUAL = 2.5;
const USUAL_FRAMES = 9;

/** Finds the frames that are far longer than the last few. */
export class Hitches {
  readonly #lastMs: number[] = [];

  /** Takes the next frames in order, and returns whether any of them is a hitch. */
  areAmong(frames: readonly { ms: number }[]): boolean {
    let found = false;
    for (const { ms } of frames) {
      found ||= ms > LEAST_MS && ms > TIMES_USUAL * this.#usualMs();
      if (this.#lastMs.push(ms) > USUAL_FRAMES) this.#lastMs.shift();
    }
    return found;
  }

  #usualMs(): number {
    return [...this.#lastMs].sort((a, b) => a - b)[this.#lastMs.length >> 1] ?? Infinity;
  }
}
