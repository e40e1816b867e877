import { expect, test } from "vitest";
import { FailedLogins } from "./failed-logins.ts";

test("ten wrong tokens limit one address for the rest of their minute", () => {
  let now = 0;
  const failures = new FailedLogins(() => now);
  for (let i = 0; i < 9; i++) failures.count("a");
  expect(failures.isLimited("a")).toBe(false);
  failures.count("a");
  expect([failures.isLimited("a"), failures.isLimited("b")]).toEqual([true, false]);
  now = 60_000;
  expect(failures.isLimited("a")).toBe(false);
});
