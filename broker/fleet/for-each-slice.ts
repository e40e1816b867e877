import { setImmediate } from "node:timers/promises";
import { TimeSlicer } from "../../shared/time-slicer.ts";

const DEVICES_PER_SLICE = 25;
const SLICE_MS = 5;

/**
 * Calls `work` with a few items at a time, and yields to live traffic every few milliseconds. The first call is made
 * before this returns.
 */
export async function forEachSlice<T>(items: readonly T[], work: (some: T[]) => unknown): Promise<void> {
  const slicer = new TimeSlicer({ sliceMs: SLICE_MS, pause: setImmediate });
  for (let at = 0; at < items.length; at += DEVICES_PER_SLICE) {
    if (at > 0 && slicer.isUsedUp) await slicer.rest();
    await work(items.slice(at, at + DEVICES_PER_SLICE));
  }
}
