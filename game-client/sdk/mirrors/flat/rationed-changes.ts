import { Art } from "../art/art-queue.ts";
import { ChangeBudget } from "../art/change-budget.ts";

/** No least period, so that a change that costs next to nothing may be sent in every step. */
const SOURCE = { periodMs: 0 } as Art["source"];
/** About this many characters of JSON compress to one byte. */
export const CHARS_PER_BYTE = 3;

/** Queues things that a game keeps changing. They take turns within a budget, and each is also sent once it rests. */
export class RationedChanges {
  readonly #budget: ChangeBudget;
  readonly #waiting = new Map<object, { art: Art; send(): number }>();

  constructor(bytesPerSecond: number | undefined) {
    this.#budget = new ChangeBudget(bytesPerSecond);
  }

  /** Queues a change. `send` returns about how many bytes it cost. An owner that is already queued keeps its place. */
  ask(owner: object, send: () => number): void {
    const art = this.#waiting.get(owner)?.art ?? Object.assign(new Art(), { source: SOURCE });
    art.changedAtMs = performance.now();
    this.#waiting.set(owner, { art, send });
  }

  forget(owner: object): void {
    this.#waiting.delete(owner);
  }

  /** Sends the changes that the budget allows. Returns true if time ran out first. */
  send(hasTime: () => boolean, isHurried: boolean): boolean {
    for (const [owner, { art, send }] of this.#waiting) {
      if (!this.#budget.allows(art, isHurried)) continue;
      if (!hasTime()) return true;
      this.#waiting.delete(owner);
      this.#budget.spend(send());
    }
    return false;
  }
}
