import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

// A long read leaves megabytes of dead buffers and hardly any other garbage. V8 then skips its minor collection, which
// takes under a millisecond, and later marks the whole heap, which delays deliveries by 10 ms or more.

const MOST_GROWTH_BYTES = 6 * 1024 * 1024;

/**
 * Returns a function that collects those buffers. Call it after each part of a read, on each thread that handles it.
 */
export function readGarbageCollector(): () => void {
  setFlagsFromString("--expose-gc");
  const collect: (options: { type: "minor" }) => void = runInNewContext("gc");
  let leastBytes = Infinity;
  return () => {
    const bytes = getHeapStatistics().external_memory;
    leastBytes = Math.min(leastBytes, bytes);
    if (bytes - leastBytes < MOST_GROWTH_BYTES) return;
    collect({ type: "minor" });
    leastBytes = bytes;
  };
}
