import fc from "fast-check";
import { expect, test } from "vitest";
import { axesOf } from "./axes.ts";
import { nearestMark } from "./nearest-mark.ts";

const SIZE = { width: 600, height: 300 };
const plotOf = (places, more) => ({ form: "line", axis: "number", series: ["a"], fromZero: false, places, ...more });
const named = (names, values = [1]) =>
  plotOf(
    names.map((tick, x) => ({ x, tick, values })),
    { form: "bar", axis: "category", isNamed: true, fromZero: true },
  );

test("any finite numbers are placed inside the chart's area", () => {
  const number = fc.double({ noNaN: true, noDefaultInfinity: true });
  const property = fc.property(fc.array(fc.tuple(number, number), { minLength: 1 }), (pairs) => {
    const places = pairs.map(([x, y]) => ({ x, values: [y] })).sort((a, b) => a.x - b.x);
    const { x, y, area } = axesOf(plotOf(places), SIZE);
    for (const [across, up] of pairs) {
      expect(x(across)).toBeGreaterThan(area.left - 1);
      expect(x(across)).toBeLessThan(area.right + 1);
      expect(y(up)).toBeGreaterThan(area.top - 1);
      expect(y(up)).toBeLessThan(area.bottom + 1);
    }
  });
  fc.assert(property, { numRuns: 300 });
});

test("counts have whole ticks", () => {
  for (let most = 0; most < 40; most++) {
    const { yTicks } = axesOf(named(["a"], [most]), SIZE);
    expect(yTicks.map(({ text }) => text).join(" ")).toMatch(/^0( \d+){3}$/);
  }
});

test("names stand side by side, then are slanted, and then are thinned out", () => {
  const axesFor = (count) => axesOf(named(Array.from({ length: count }, (_, i) => `level number ${i}`)), SIZE);
  expect([3, 20].map(axesFor).map(({ isSlanted, xTicks }) => [isSlanted, xTicks.length])).toEqual([
    [false, 3],
    [true, 20],
  ]);
  const { isSlanted, xTicks } = axesFor(500);
  expect(isSlanted).toBe(false);
  expect(xTicks.length).toBeGreaterThan(2);
  expect(xTicks.length).toBeLessThan(7);
});

test("a click on a bar picks its series, and one above it only its place", () => {
  const data = { ...named(["a", "b"], [1, 3]), series: ["low", "high"] };
  const axes = axesOf(data, SIZE);
  const pick = (x, y) => nearestMark(data, axes, { x: axes.x(x), y: axes.y(y) });
  expect([pick(0.8, 0.5), pick(1.2, 2), pick(0.8, 2)]).toEqual([
    [1, 0],
    [1, 1],
    [1, undefined],
  ]);
});
