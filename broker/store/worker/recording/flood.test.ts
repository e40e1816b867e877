import { expect, test } from "vitest";
import { Flood } from "./flood.ts";

test("a flood begins within its first second, lasts while it goes on, and ends soon after", () => {
  const flood = new Flood();
  const second = (number: number, megabytes: number): boolean[] =>
    Array.from({ length: 10 }, (_, tenth) => {
      const now = 1000 * number + 100 * tenth;
      flood.count(megabytes * 1e5, now);
      return flood.isOn(now);
    });
  expect([0, 1, 2].flatMap((number) => second(number, 20))).not.toContain(true);
  expect(second(3, 30).at(-1)).toBe(true);
  expect([4, 5].flatMap((number) => second(number, 30))).not.toContain(false);
  second(6, 1);
  expect(second(7, 1)).not.toContain(true);
});
