import { setImmediate } from "node:timers/promises";

const MAX_MESSAGES = 1000;

/** Cuts long work into batches of a few milliseconds, and lets live traffic pass between them. */
export async function* inTurns<T>(batches: AsyncIterable<T[]> | T[][]): AsyncIterable<T[]> {
  for await (const batch of batches) {
    for (let at = 0; at === 0 || at < batch.length; at += MAX_MESSAGES) {
      yield batch.slice(at, at + MAX_MESSAGES);
      await setImmediate();
    }
  }
}
