import { LRUCache } from "lru-cache";

// The recorder's listeners hear a message before the store knows whether it is a repeat, so they tell by these.

interface Numbered {
  session: string;
  seq?: number;
}

/** For a kind of which only the latest counts: whether a message is a repeat of that one, or older. */
export const isNoNewer = ({ session, seq }: Numbered, latest?: Numbered): boolean =>
  latest?.session === session && seq !== undefined && seq <= (latest.seq ?? -1);

/** For a kind of which every message counts once, in whatever order they come. It remembers the last `max`. */
export class SeenSeqs {
  readonly #seen: LRUCache<string, true>;

  constructor(max: number) {
    // With `max` the cache would take all its memory at once.
    this.#seen = new LRUCache({ maxSize: max, sizeCalculation: () => 1 });
  }

  /** Returns false for a repeat. A message without a `seq` never is one. */
  add({ session, seq }: Numbered): boolean {
    if (seq === undefined) return true;
    const key = `${session}/${seq}`;
    if (this.#seen.has(key)) return false;
    this.#seen.set(key, true);
    return true;
  }
}
