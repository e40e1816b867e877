const MOST_SAVED_BYTES = 1024 * 1024;

/** Allows a steady number of payload bytes a second, and a burst after a quiet time. */
export class ReadBudget {
  readonly #bytesPerMs: number;
  #savedBytes = MOST_SAVED_BYTES;
  #lastTime = 0;

  constructor(bytesPerMs: number) {
    this.#bytesPerMs = bytesPerMs;
  }

  /** Spends the bytes, if anything is left at this Unix time. */
  allows(bytes: number, time: number): boolean {
    const earnedBytes = Math.max(0, time - this.#lastTime) * this.#bytesPerMs;
    this.#savedBytes = Math.min(MOST_SAVED_BYTES, this.#savedBytes + earnedBytes);
    this.#lastTime = time;
    if (this.#savedBytes <= 0) return false;
    this.#savedBytes -= bytes;
    return true;
  }
}
