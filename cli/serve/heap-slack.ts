import { getHeapStatistics, setFlagsFromString } from "node:v8";

/** Of garbage between two full collections. Left to itself, V8 lets each thread's heap grow to four times what is in use. */
const LEAST_GROWTH_PERCENT = 40;
const MOST_GROWTH_PERCENT = 300;
/**
 * Messages in flight outlive the young generation, and V8 counts a long read's dead buffers as growth. With the least
 * growth, a busy console would collect all that it has every second or two, and deliveries would wait each time.
 */
const SLACK_BYTES_PER_MESSAGE = 48 * 1024;
const MOST_SLACK_BYTES = 160 * 1024 * 1024;
const PERIOD_MS = 1000;

export function growthPercent(messagesPerSecond: number, heapBytes: number): number {
  const slackBytes = Math.min(MOST_SLACK_BYTES, messagesPerSecond * SLACK_BYTES_PER_MESSAGE);
  return Math.round(Math.min(MOST_GROWTH_PERCENT, Math.max(LEAST_GROWTH_PERCENT, (100 * slackBytes) / heapBytes)));
}

/** Keeps a quiet console small, and gives a busy one room. `recorded` counts the live messages so far. */
export function followTraffic(recorded: () => number): void {
  let before = 0;
  let inForce: number | undefined;
  function follow(): void {
    const percent = growthPercent(recorded() - before, getHeapStatistics().used_heap_size);
    before = recorded();
    if (percent !== inForce) setFlagsFromString(`--heap-growing-percent=${percent}`);
    inForce = percent;
  }
  follow();
  setInterval(follow, PERIOD_MS).unref();
}
