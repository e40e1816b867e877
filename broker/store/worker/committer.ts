import type { Batch, TableWrite } from "../worker-protocol.ts";
import type { Parts } from "./parts.ts";
import { isDiskFault } from "./sqlite/database.ts";
import { writeTable } from "./sqlite/tables.ts";
import { RETRY_MS } from "./upkeep.ts";

const sleeper = new Int32Array(new SharedArrayBuffer(4));

/** Commits all waiting batches in one synced transaction. On a full disk it keeps them and tries again. */
export class Committer {
  /** Why it cannot write, while it cannot. */
  fault?: string;

  readonly #parts: Parts;
  readonly #delayMs: number;
  readonly #onTried: (batches: number) => void;
  readonly #batches: Batch[];
  #retry?: NodeJS.Timeout;

  /** `onTried` gets the number of batches that each try committed. `batches` is the shared list of those that wait. */
  constructor(parts: Parts, delayMs: number, onTried: (batches: number) => void, batches: Batch[]) {
    this.#batches = batches;
    this.#parts = parts;
    this.#delayMs = delayMs;
    this.#onTried = onTried;
  }

  get heldWrites(): TableWrite[] {
    return this.#batches.flatMap((batch) => batch.tableWrites);
  }

  commit(): void {
    if (!this.#retry) this.commitNow();
  }

  commitNow(): void {
    const { db, journal } = this.#parts;
    const batches = this.#batches;
    this.#retry = undefined;
    if (batches.length === 0) return;
    // While a deletion uses the reserve, batches wait, so that they do not take its room.
    if (db.usesReserve) {
      this.#retry = setTimeout(() => this.commitNow(), RETRY_MS);
      return;
    }
    const count = batches.length;
    try {
      db.transaction(() => {
        // Registered first: a later `afterCommit` may meet damage, and the batches must not be written again after the
        // repair.
        db.afterCommit(() => {
          batches.length = 0;
        });
        for (const { block, tableWrites } of batches) {
          if (block) journal.write(block);
          for (const write of tableWrites) writeTable(db, write);
        }
      }, true);
    } catch (error) {
      if (batches.length === 0) this.#onTried(count);
      if (batches.length === 0 || !isDiskFault(error)) throw error;
      this.#retry = setTimeout(() => this.commitNow(), RETRY_MS);
      this.fault = (error as Error).message;
      this.#onTried(0);
      return;
    }
    // This simulates a slow disk, which blocks the thread in the same way.
    if (this.#delayMs > 0) Atomics.wait(sleeper, 0, 0, this.#delayMs);
    this.fault = undefined;
    if (journal.isFull) journal.seal();
    this.#onTried(count);
  }
}
