import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Arrivals } from "./arrivals.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** How long one sender waits to be read, `quietMs` after so many others have each sent `each` times in a period. */
function waitAfter(senders: number, each: number, quietMs = 2000): number {
  const arrivals = new Arrivals();
  for (let i = 0; i < senders; i++) {
    const sender = { read() {}, countedIn: -1 };
    for (let n = 0; n < each; n++) arrivals.add(sender);
  }
  vi.advanceTimersByTime(quietMs);
  const startMs = performance.now();
  let waitMs: number;
  arrivals.add({ read: () => (waitMs = performance.now() - startMs), countedIn: -1 });
  vi.runAllTimers();
  return waitMs;
}

test.each([
  [20, 1000, 0],
  [199, 1, 0],
  [800, 1, 8],
  [10_000, 1, 15],
])("after %i senders have sent %i times each, a message waits %i ms for others", (senders, each, waitMs) => {
  expect(waitAfter(senders, each)).toBe(waitMs);
});

test("once a fleet has fallen silent, a message waits no longer", () => {
  expect(waitAfter(10_000, 1, 4000)).toBe(0);
});
