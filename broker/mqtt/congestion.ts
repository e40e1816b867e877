import type { Store } from "../store/store.ts";

const HIGH_BACKLOG_BYTES = 8 * 1024 * 1024;
/** The backlog includes indexing, whose progress the store does not announce. */
const POLL_MS = 2;

/** Tells the sources of messages when the store is behind, and when it has caught up. */
export class Congestion {
  readonly #store: Pick<Store, "backlogBytes" | "committed">;
  #cleared?: Promise<void>;

  constructor(store: Pick<Store, "backlogBytes" | "committed">) {
    this.#store = store;
  }

  get high(): boolean {
    return this.#store.backlogBytes > HIGH_BACKLOG_BYTES;
  }

  cleared(): Promise<void> {
    this.#cleared ??= this.#wait().finally(() => {
      this.#cleared = undefined;
    });
    return this.#cleared;
  }

  async #wait(): Promise<void> {
    do {
      await this.#store.committed();
      if (this.high) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    } while (this.high);
  }
}
