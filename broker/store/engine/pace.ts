import { setImmediate, setTimeout } from "node:timers/promises";
import { TimeSlicer } from "../../../shared/time-slicer.ts";
import type { Database } from "./sqlite/database.ts";

/** How long any job runs before the commits get their turn. */
const SLICE_MS = 1.5;
/** The longest pause between two slices, for a job that is not urgent. It leaves the core to the broker. */
const MOST_REST_MS = 8;
const PAGE_ITEMS = 250;

/**
 * On the reserve, a slice is this many steps instead of a time. Each transaction uses up room in the log, so a slow
 * computer must not make more of them.
 */
const RESERVE_SLICE_STEPS = 32;

/** Yielded where a transaction must end. */
export const COMMIT = Symbol("commit");

/** A job of many small writes, which yields wherever a transaction may end. */
// biome-ignore lint/suspicious/noConfusingVoidType: a bare `yield` gives void
export type Steps = Generator<typeof COMMIT | void, void>;

/** Keeps one long read from holding up commits. */
export class Pace extends TimeSlicer {
  constructor() {
    super({ sliceMs: SLICE_MS, pause: setImmediate });
  }
}

/**
 * Runs steps in one short transaction, and resolves to true once there are no more. It then pauses for `restShare` of
 * the longest pause: 0 for an urgent job, up to 1.
 */
export async function writeSlice(db: Database, steps: Steps, restShare = 0): Promise<boolean> {
  const end = performance.now() + SLICE_MS;
  const done = db.transaction(() => {
    for (let step = steps.next(), count = 1; !step.done; step = steps.next(), count++) {
      const isFull = db.usesReserve ? count === RESERVE_SLICE_STEPS : performance.now() > end;
      if (step.value === COMMIT || isFull) return false;
    }
    return true;
  });
  const restMs = done ? 0 : restShare * MOST_REST_MS;
  await (restMs < 1 ? setImmediate() : setTimeout(restMs));
  return done;
}

export async function writeInSlices(db: Database, steps: Steps, restShare = () => 0): Promise<void> {
  for (let done = false; !done; ) done = await writeSlice(db, steps, restShare());
}

/** Splits a long list into pages that either thread handles quickly. The last page is the return value. */
export async function* inPages<From, To>(items: From[], convert: (item: From) => To): AsyncGenerator<To[], To[]> {
  let at = 0;
  for (; at + PAGE_ITEMS < items.length; at += PAGE_ITEMS) yield items.slice(at, at + PAGE_ITEMS).map(convert);
  return items.slice(at).map(convert);
}
