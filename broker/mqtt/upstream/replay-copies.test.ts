import { expect, test } from "vitest";
import { fingerprint } from "./fingerprint.ts";
import { ReplayCopies } from "./replay-copies.ts";

test("each announced message marks one copy, and none after a minute", () => {
  let now = 0;
  const copies = new ReplayCopies(() => now);
  const message = { topic: "a", payload: Buffer.from("x"), qos: 0, retain: false };
  copies.expect([fingerprint(message), fingerprint(message)]);
  expect([1, 2, 3].map(() => copies.take(message))).toEqual([true, true, false]);
  copies.expect([fingerprint(message)]);
  now += 60_000;
  expect(copies.take(message)).toBe(false);
});
