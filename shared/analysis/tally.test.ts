import fc from "fast-check";
import { expect, test } from "vitest";
import { Tally } from "./tally.ts";

function statsOf(values: number[]) {
  const tally = new Tally();
  for (const value of values) tally.add(value);
  return tally.stats();
}

test("the statistics are NumPy's", () => {
  // np.percentile(method="inverted_cdf"), np.mean and np.std of the same expression.
  const values = Array.from(
    { length: 1234 },
    (_, i) => (8000 + ((i * 7919) % 9973) + (i % 97 === 0 ? 150_000 : 0)) / 1000,
  );
  expect(statsOf(values)).toMatchObject({
    count: 1234,
    min: 8.016,
    q1: 10.598,
    median: 13.093,
    q3: 15.594,
    p95: 17.595,
    p99: 158.0,
    max: 160.664,
    mean: expect.closeTo(14.571944084278767, 9),
    stdDev: expect.closeTo(15.207475027193311, 9),
    slowest1: expect.closeTo(159.332, 9),
  });
});

const duration = fc.oneof(
  fc.integer({ min: 0, max: 400_000 }).map((us) => us / 1000),
  fc.constantFrom(16.6, 16.667, 131.071, 131.072),
  fc.double({ min: 0, max: 1e7, noNaN: true }),
);

test("any mix of whole microseconds and other values gives what sorting them gives", () => {
  fc.assert(
    fc.property(fc.array(duration, { minLength: 1, maxLength: 400, size: "max" }), (values) => {
      const sorted = values.toSorted((a, b) => a - b);
      const at = (percent: number) => sorted.find((_, i) => (i + 1) * 100 >= percent * sorted.length);
      const stats = statsOf(values);
      const ranks = { min: at(0), q1: at(25), median: at(50), q3: at(75), p95: at(95), p99: at(99), max: at(100) };
      expect(stats).toMatchObject(ranks);
      expect(stats?.mean).toBeCloseTo(values.reduce((a, b) => a + b) / values.length, 5);
      expect(stats?.histogram.counts.reduce((a, b) => a + b, stats.histogram.above)).toBe(values.length);
    }),
    { seed: 5 },
  );
});

test("a spike is counted beside the histogram and does not flatten it", () => {
  const histogram = statsOf([...Array.from({ length: 400 }, (_, i) => 10 + (i % 4)), 900])?.histogram;
  expect(histogram).toMatchObject({ to: 14.5, above: 1 });
  expect(histogram?.counts.filter(Boolean)).toEqual([100, 100, 100, 100]);
});

test("no values have no statistics", () => {
  expect(statsOf([])).toBeUndefined();
});
