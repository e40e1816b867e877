import { expect, test } from "vitest";
import { growthPercent } from "./heap-slack.ts";

const MB = 1024 * 1024;

test.each([
  [0, 60, 40],
  [200, 30, 40],
  [1024, 30, 160],
  [1280, 60, 100],
  [16_000, 100, 160],
  [200_000, 20, 300],
  [200_000, 400, 40],
])("at %i messages a second, a heap of %i MB may grow by %i%%", (rate, heapMb, percent) => {
  expect(growthPercent(rate, heapMb * MB)).toBe(percent);
});
