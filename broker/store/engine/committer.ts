import type { Batch, TableWrite } from "../worker-protocol.ts";
import type { Parts } from "./compaction.ts";
import { isDiskFault } from "./database.ts";
import { writeTable } from "./tables.ts";
import { RETRY_MS } from "./upkeep.ts";

const sleeper = new Int32Array(new SharedArrayBuffer(4));

interface CommitEvents {
  committed(batches: number): void;
  /** Called once, when commits begin to fail. */
  stopped(cause: string): void;
}

/** Commits all waiting batches in one synced transaction. On a full disk it keeps them and tries again. */
export class Committer {
  isStopped = false;
  readonly #parts: Parts;
  readonly #delayMs: number;
  readonly #events: CommitEvents;
  #batches: Batch[] = [];
  #retry?: NodeJS.Timeout;

  constructor(parts: Parts, delayMs: number, events: CommitEvents) {
    this.#parts = parts;
    this.#delayMs = delayMs;
    this.#events = events;
  }

  get heldWrites(): TableWrite[] {
    return this.#batches.flatMap((batch) => batch.tableWrites);
  }

  add(batch: Batch): void {
    this.#batches.push(batch);
  }

  commit(): void {
    if (!this.#retry) this.commitNow();
  }

  commitNow(): void {
    const { db, journal } = this.#parts;
    const batches = this.#batches;
    this.#retry = undefined;
    if (batches.length === 0) return;
    try {
      db.transaction(() => {
        for (const { block, tableWrites } of batches) {
          if (block) journal.write(block);
          for (const write of tableWrites) writeTable(db, write);
        }
      }, true);
    } catch (error) {
      if (!isDiskFault(error)) throw error;
      this.#retry = setTimeout(() => this.commitNow(), RETRY_MS);
      if (this.isStopped) return;
      this.isStopped = true;
      this.#events.stopped((error as Error).message);
      return;
    }
    // A slow disk blocks the thread in the same way.
    if (this.#delayMs > 0) Atomics.wait(sleeper, 0, 0, this.#delayMs);
    this.#batches = [];
    this.isStopped = false;
    if (journal.isFull) journal.seal();
    this.#events.committed(batches.length);
  }
}
