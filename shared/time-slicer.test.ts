import { afterEach, expect, test, vi } from "vitest";
import { TimeSlicer } from "./time-slicer.ts";

afterEach(() => vi.useRealTimers());

/** How many steps of 1 ms each slice takes, given how long each pause lasts. */
async function slicesOf(pausesMs, growth) {
  vi.useFakeTimers();
  const slices = [0];
  const pause = async () => vi.advanceTimersByTime(pausesMs[slices.push(0) - 2] ?? 0);
  const slicer = new TimeSlicer({ sliceMs: 4, pause, growth });
  while (slices.length <= pausesMs.length + 1) {
    vi.advanceTimersByTime(1);
    slices[slices.length - 1]++;
    await slicer.rest();
  }
  return slices.slice(0, -1);
}

test("a job pauses after each slice, however long the pauses take", async () => {
  expect(await slicesOf([0, 100])).toEqual([4, 4, 4]);
});

test("a slice grows with the pause before it, within its bounds", async () => {
  expect(await slicesOf([2, 20, 1000, 0], { share: 0.5, mostMs: 40 })).toEqual([4, 4, 10, 40, 4]);
});
