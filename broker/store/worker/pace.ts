import { setImmediate, setTimeout } from "node:timers/promises";
import { TimeSlicer } from "../../../shared/time-slicer.ts";
import type { Database } from "./sqlite/database.ts";

/** How long any job runs before the commits get their turn. */
const SLICE_MS = 1.5;
/** The longest pause between two slices, for a job that is not urgent. It leaves the core to the broker. */
const MOST_REST_MS = 8;
/** Each transaction writes the same busy pages again, so the upkeep of a large fleet runs in longer slices. */
const SESSIONS_PER_SLICE_MS = 200;
const MOST_SLICE_MS = 8;
/** A long slice is followed by a longer pause, which spreads the work over the time that a generation lasts. */
const RESTS_PER_SLICE = 3.5;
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

export interface Tempo {
  sliceMs: number;
  restMs: number;
}

/** `restShare` is 0 for an urgent job, up to 1. `sessions` are those that keep sending. */
export function tempoOf(restShare: number, sessions: number): Tempo {
  const sliceMs = Math.max(SLICE_MS, Math.min(MOST_SLICE_MS, sessions / SESSIONS_PER_SLICE_MS));
  return { sliceMs, restMs: restShare * Math.max(MOST_REST_MS, RESTS_PER_SLICE * sliceMs) };
}

const URGENT = tempoOf(0, 0);

/** Runs steps in one short transaction. Resolves to true once there are no more. */
export async function writeSlice(db: Database, steps: Steps, { sliceMs, restMs } = URGENT): Promise<boolean> {
  const end = performance.now() + sliceMs;
  const done = db.transaction(() => {
    for (let step = steps.next(), count = 1; !step.done; step = steps.next(), count++) {
      const isFull = db.usesReserve ? count === RESERVE_SLICE_STEPS : performance.now() > end;
      if (step.value === COMMIT || isFull) return false;
    }
    return true;
  });
  await (done || restMs < 1 ? setImmediate() : setTimeout(restMs));
  return done;
}

export async function writeInSlices(db: Database, steps: Steps, tempo = () => URGENT): Promise<void> {
  for (let done = false; !done; ) done = await writeSlice(db, steps, tempo());
}

/** Splits a long list into pages that either thread handles quickly. The last page is the return value. */
export async function* inPages<From, To>(items: From[], convert: (item: From) => To): AsyncGenerator<To[], To[]> {
  let at = 0;
  for (; at + PAGE_ITEMS < items.length; at += PAGE_ITEMS) yield items.slice(at, at + PAGE_ITEMS).map(convert);
  return items.slice(at).map(convert);
}
