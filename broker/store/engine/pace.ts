import { setImmediate, setTimeout } from "node:timers/promises";
import type { Database } from "./sqlite/database.ts";

/** How long any job runs before the commits get their turn. */
const SLICE_MS = 1.5;
const PAGE_ITEMS = 250;

/** A job of many small writes, which yields wherever a transaction may end. */
export type Steps = Generator<void, void>;

/** Keeps one long read from holding up commits. */
export class Pace {
  #since = performance.now();

  async rest(): Promise<void> {
    if (performance.now() - this.#since < SLICE_MS) return;
    await setImmediate();
    this.#since = performance.now();
  }
}

/** Runs steps in one short transaction. Resolves to true once there are no more. */
export async function writeSlice(db: Database, steps: Steps, isUrgent = true): Promise<boolean> {
  const end = performance.now() + SLICE_MS;
  const done = db.transaction(() => {
    while (!steps.next().done) if (performance.now() > end) return false;
    return true;
  });
  // A job with time to spare leaves the core to the broker between slices, and so does not come as one burst.
  await (isUrgent || done ? setImmediate() : setTimeout(2));
  return done;
}

export async function writeInSlices(db: Database, steps: Steps, isUrgent = () => true): Promise<void> {
  for (let done = false; !done; ) done = await writeSlice(db, steps, isUrgent());
}

/** A long list in parts that either thread handles quickly. The last is the return value. */
export async function* inPages<From, To>(items: From[], convert: (item: From) => To): AsyncGenerator<To[], To[]> {
  let at = 0;
  for (; at + PAGE_ITEMS < items.length; at += PAGE_ITEMS) yield items.slice(at, at + PAGE_ITEMS).map(convert);
  return items.slice(at).map(convert);
}
