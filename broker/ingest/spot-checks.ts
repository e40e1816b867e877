import { LRUCache } from "lru-cache";
import type { Message } from "../../shared/protocol/message.ts";
import { ReadBudget } from "./read-budget.ts";
import type { Unread } from "./reader.ts";
import type { Readers } from "./readers.ts";

/** No deflate stream grows by more than this. */
export const MOST_INFLATION = 1032;
const MAX_SUSPECTS = 1000;
/** A few milliseconds of work, since a commit's payloads may have to wait behind it. No more than this is queued. */
const CHECK_COST = 256 * 1024;
const GATHER_MS = 250;
/** Without spare cores. It takes under a hundredth of a core. */
const SAMPLE_BYTES_PER_MS = 192;

/**
 * Checks the bulk of payloads that were recorded by their heads. No commit waits for that. Spare cores check as many as
 * they can. Without any, a steady number is checked, so that the cost does not grow with the fleet.
 */
export class SpotChecks {
  readonly #readers: Readers;
  readonly #onFault: (topic: string, fault: string) => void;
  readonly #mostSkippedBytes: number;
  readonly #suspects = new LRUCache<string, true>({ max: MAX_SUSPECTS });
  readonly #budget = new ReadBudget(SAMPLE_BYTES_PER_MS);
  #queue: Unread[] = [];
  #queuedCost = 0;
  #checks = 0;
  #timer?: NodeJS.Timeout;

  constructor(readers: Readers, maxInflatedBytes: number, onFault: (topic: string, fault: string) => void) {
    this.#readers = readers;
    this.#onFault = onFault;
    // Only a payload that cannot inflate past the limit is skipped, so that whoever inflates it later is safe.
    this.#mostSkippedBytes = maxInflatedBytes / MOST_INFLATION;
  }

  /** Whether its head may stand for it. */
  maySkip({ topic, payload }: Pick<Message, "topic" | "payload">): boolean {
    return payload.length <= this.#mostSkippedBytes && !this.#suspects.has(topic);
  }

  /** From now on this topic's payloads are read whole. If there are too many such topics, the oldest is dropped. */
  suspect(topic: string): void {
    this.#suspects.set(topic, true);
  }

  /** Checks a payload that arrived at this Unix time, if there is room for it. */
  offer(unread: Unread, time: number): void {
    if (this.#queuedCost >= CHECK_COST) return;
    if (this.#readers.spareCores === 0 && !this.#budget.allows(unread.payload.length, time)) return;
    this.#queue.push(unread);
    this.#queuedCost += unread.cost;
    this.#goOn();
  }

  #goOn(): void {
    if (this.#queuedCost >= CHECK_COST) void this.#check();
    else if (this.#queue.length > 0) this.#timer ??= setTimeout(() => void this.#check(), GATHER_MS).unref();
  }

  async #check(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#checks >= Math.max(1, this.#readers.spareCores)) return;
    const queue = this.#queue;
    this.#queue = [];
    this.#queuedCost = 0;
    this.#checks++;
    const faults = await this.#readers.any()?.ask("faults", queue);
    this.#checks--;
    for (const [i, { topic }] of queue.entries()) {
      const fault = faults?.[i];
      if (!fault) continue;
      this.suspect(topic);
      this.#onFault(topic, fault);
    }
    this.#goOn();
  }
}
