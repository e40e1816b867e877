import { setImmediate } from "node:timers/promises";

const MAX_ITEMS = 1000;
/** Packed payloads are inflated and checked at some tens of megabytes a second. */
const MAX_PAYLOAD_BYTES = 128 * 1024;

/** Cuts batches into pieces that take a few milliseconds each, and yields to live traffic between them. */
export async function* inSmallBatches<T extends { topic: string; payload?: Uint8Array }>(
  batches: AsyncIterable<T[]> | T[][],
): AsyncIterable<T[]> {
  for await (const batch of batches) {
    let end = 0;
    do {
      const start = end;
      for (let bytes = 0; end < batch.length && end - start < MAX_ITEMS && bytes < MAX_PAYLOAD_BYTES; end++) {
        bytes += batch[end]?.payload?.length ?? 0;
      }
      yield batch.slice(start, end);
      await setImmediate();
    } while (end < batch.length);
  }
}
