import type { Art } from "./art-queue.ts";

const DEFAULT_BYTES_PER_SECOND = 4096;
/** Unused budget is saved up for at most this many seconds. */
const SAVED_SECONDS = 30;
/**
 * Art that has not changed for `REST_MS` is at rest. It may overdraw the budget by `BORROWED_SECONDS`, since the twin
 * would stay wrong without it.
 */
const REST_MS = 400;
const BORROWED_SECONDS = 240;
const LEAST_PERIOD_MS = 100;

/** Decides when art that changes is sampled again. */
export class ChangeBudget {
  readonly #bytesPerSecond: number;
  #seconds = SAVED_SECONDS;
  #countedAtMs = performance.now();

  constructor(bytesPerSecond = DEFAULT_BYTES_PER_SECOND) {
    this.#bytesPerSecond = bytesPerSecond;
  }

  /** Whether the art has kept changing since its last sample, and still does. */
  isPassing({ changedAtMs, changes }: Art): boolean {
    return changes > 1 && performance.now() - changedAtMs < REST_MS;
  }

  /** Whether the art may be sampled now. With `isHurried` it counts as at rest. */
  allows(art: Art, isHurried: boolean): boolean {
    const nowMs = performance.now();
    const { essential, periodMs = LEAST_PERIOD_MS } = art.source ?? {};
    if (art.isBusy || !(this.#bytesPerSecond > 0)) return false;
    if (isHurried || nowMs - art.changedAtMs >= REST_MS) return essential || this.#left() > -BORROWED_SECONDS;
    return art.changedAtMs >= art.sampledAtMs && nowMs - art.sampledAtMs >= periodMs && this.#left() > 0;
  }

  spend(bytes: number): void {
    this.#seconds = Math.max(-2 * BORROWED_SECONDS, this.#left() - bytes / this.#bytesPerSecond);
  }

  #left(): number {
    const nowMs = performance.now();
    this.#seconds = Math.min(SAVED_SECONDS, this.#seconds + (nowMs - this.#countedAtMs) / 1000);
    this.#countedAtMs = nowMs;
    return this.#seconds;
  }
}
