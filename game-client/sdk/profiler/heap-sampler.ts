import type { RecordedFrame } from "../orders.ts";

/** Reading the heap's size costs too much for every frame. A slow frame is always sampled, to show if it collected. */
const PERIOD_MS = 250;
const SLOW_FRAME_MS = 40;

/** Returns the function to call as a frame ends. No runtime announces collections, so a drop in size estimates them. */
export function heapSampler(heapBytes: () => number | undefined): (frame: RecordedFrame, endT: number) => void {
  let lastT = -Infinity;
  let lastBytes = 0;
  return (frame, endT) => {
    if (endT - lastT < PERIOD_MS && endT - frame.t < SLOW_FRAME_MS) return;
    lastT = endT;
    const bytes = heapBytes();
    // A game that counts its own heap, such as a WebAssembly one, knows better.
    if (bytes === undefined || frame.counters.has("heapBytes")) return;
    frame.counters.set("heapBytes", bytes);
    if (bytes < lastBytes) frame.counters.set("gcEstimatedBytes", lastBytes - bytes);
    lastBytes = bytes;
  };
}
