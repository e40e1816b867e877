import type { Message } from "../../shared/protocol/message.ts";

/** The budget for reading compressed payloads whole: about 25 devices in full detail, and a hundredth of a core. */
const BYTES_PER_MS = 256;
const MOST_SAVED_BYTES = 1024 * 1024;
/** No deflate stream grows by more than this. */
const MOST_INFLATION = 1032;
const MAX_SUSPECTS = 1000;

/**
 * Chooses which payloads are read only by their heads. A quiet console reads all of them whole, and a busy one a steady
 * number, so the cost of checking does not grow with the fleet.
 */
export class SpotChecks {
  /** How many payloads were read only by their heads. */
  skipped = 0;
  readonly #mostSkippedBytes: number;
  readonly #suspects = new Set<string>();
  #savedBytes = MOST_SAVED_BYTES;
  #lastTime = 0;

  constructor(maxInflatedBytes: number) {
    // Only a payload that cannot inflate past the limit is skipped, so that whoever inflates it later is safe.
    this.#mostSkippedBytes = maxInflatedBytes / MOST_INFLATION;
  }

  skips({ topic, payload, time }: Pick<Message, "topic" | "payload" | "time">): boolean {
    if (payload.length > this.#mostSkippedBytes || this.#suspects.has(topic)) return false;
    const earnedBytes = Math.max(0, time - this.#lastTime) * BYTES_PER_MS;
    this.#savedBytes = Math.min(MOST_SAVED_BYTES, this.#savedBytes + earnedBytes);
    this.#lastTime = time;
    const isSkipped = this.#savedBytes <= 0;
    if (isSkipped) this.skipped++;
    else this.#savedBytes -= payload.length;
    return isSkipped;
  }

  /** From now on this topic's payloads are read whole. If there are too many such topics, the oldest is dropped. */
  suspect(topic: string): void {
    this.#suspects.add(topic);
    if (this.#suspects.size > MAX_SUSPECTS) this.#suspects.delete(this.#suspects.values().next().value as string);
  }
}
