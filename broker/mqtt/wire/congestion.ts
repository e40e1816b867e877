import type { Store } from "../../store/store.ts";

const HIGH_BACKLOG_BYTES = 8 * 1024 * 1024;
/** The backlog is polled, because it includes indexing, whose progress the store does not announce. */
const POLL_MS = 2;

/** Tells the sources of messages when the store is behind, and when it has caught up. */
export class Congestion {
  readonly #store: Store;
  readonly #waiting = new Set<() => void>();
  #watching = false;

  constructor(store: Store) {
    this.#store = store;
  }

  get high(): boolean {
    return this.#store.backlogBytes > HIGH_BACKLOG_BYTES;
  }

  /** Calls back once. Returns the function that cancels it, since a full disk can outlast many connections. */
  whenCleared(listener: () => void): () => void {
    this.#waiting.add(listener);
    if (!this.#watching) void this.#watch();
    return () => this.#waiting.delete(listener);
  }

  async #watch(): Promise<void> {
    this.#watching = true;
    while (this.#waiting.size > 0) {
      await this.#store.committed();
      if (this.high) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      // Listeners take turns: one that fills the backlog again goes to the back, so none is starved.
      for (const listener of this.#waiting) {
        if (this.high) break;
        this.#waiting.delete(listener);
        listener();
      }
    }
    this.#watching = false;
  }
}
