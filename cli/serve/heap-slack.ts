import { getHeapStatistics, setFlagsFromString } from "node:v8";

/** Of garbage between two full collections. Left to itself, V8 lets each thread's heap grow to four times what is in use. */
const LEAST_GROWTH_PERCENT = 40;
const MOST_GROWTH_PERCENT = 300;
/** Messages in flight outlive the young generation. With the least growth, a busy console collects all it has each second. */
const SLACK_BYTES_PER_MESSAGE = 8 * 1024;
const MOST_SLACK_BYTES = 160 * 1024 * 1024;
/**
 * V8 counts a long read's dead buffers as growth. With less room than this, each analysis starts a full collection that
 * deliveries have to wait for. A console gets it all at 1,000 messages a second.
 */
const READ_SLACK = { bytesPerMessage: 48 * 1024, mostBytes: 48 * 1024 * 1024 };
const PERIOD_MS = 1000;

export function growthPercent(messagesPerSecond: number, heapBytes: number): number {
  const slackBytes = Math.max(
    Math.min(MOST_SLACK_BYTES, messagesPerSecond * SLACK_BYTES_PER_MESSAGE),
    Math.min(READ_SLACK.mostBytes, messagesPerSecond * READ_SLACK.bytesPerMessage),
  );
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
