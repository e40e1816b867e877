import type { RecordedFrame } from "../orders.ts";

/**
 * Reading the heap's size is too slow for every frame. A slow frame is always sampled, to reveal a garbage collection.
 */
const PERIOD_MS = 250;
const SLOW_FRAME_MS = 40;

/** Returns the function to call as a frame ends. Garbage collections are estimated from drops in the heap's size. */
export function heapSampler(heapBytes: () => number | undefined): (frame: RecordedFrame, endT: number) => void {
  let lastT = -Infinity;
  let lastBytes = 0;
  return (frame, endT) => {
    if (endT - lastT < PERIOD_MS && endT - frame.t < SLOW_FRAME_MS) return;
    lastT = endT;
    const bytes = heapBytes();
    // A game that sets `heapBytes` itself, as a WebAssembly game may, keeps its own value.
    if (bytes === undefined || frame.counters.has("heapBytes")) return;
    frame.counters.set("heapBytes", bytes);
    if (bytes < lastBytes) frame.counters.set("gcEstimatedBytes", lastBytes - bytes);
    lastBytes = bytes;
  };
}
