import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Arrivals, Sender } from "./arrivals.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A client beside so many others, which each sent once `agoMs` before. Each of its packets returns how long it waited. */
function beside(others: number, { arePublishing = true, agoMs = 2000 } = {}) {
  const arrivals = new Arrivals();
  for (let i = 0; i < others; i++) arrivals.add(new Sender(() => {}), arePublishing);
  vi.advanceTimersByTime(agoMs);
  let readAtMs: number;
  const sender = new Sender(() => (readAtMs = performance.now()));
  return (isPublish = true, then = () => {}): number => {
    const sentAtMs = performance.now();
    arrivals.add(sender, isPublish);
    then.call(arrivals);
    vi.runAllTimers();
    return readAtMs - sentAtMs;
  };
}

test.each([
  [199, 0],
  [800, 8],
  [10_000, 15],
])("beside %i publishers, a message waits %i ms for others", (others, waitMs) => {
  expect(beside(others)()).toBe(waitMs);
});

test("it does not wait beside clients that publish nothing, or have fallen silent", () => {
  expect([beside(2000, { arePublishing: false })(), beside(2000, { agoMs: 4000 })()]).toEqual([0, 0]);
});

test("a subscriber's acknowledgement never waits, and a message can be read early", () => {
  const send = beside(2000);
  expect([send(false), send(true, Arrivals.prototype.readNow)]).toEqual([0, 0]);
});

test("a publisher that sends as soon as it is answered stops waiting, until it slows down", () => {
  const send = beside(2000);
  expect(Array.from({ length: 7 }, () => send())).toEqual([15, 15, 15, 15, 15, 0, 0]);
  vi.advanceTimersByTime(100);
  expect(send()).toBe(15);
});
