import { expect, test } from "vitest";
import { isNoNewer, SeenSeqs } from "./seqs.ts";

test("a message is no newer only than the same or a later seq of its own session", () => {
  const latest = { session: "a", seq: 5 };
  expect([4, 5, 6, undefined].map((seq) => isNoNewer({ session: "a", seq }, latest))).toEqual([
    true,
    true,
    false,
    false,
  ]);
  for (const other of [{ session: "b", seq: 5 }, { session: "a" }, undefined])
    expect(isNoNewer({ session: "a", seq: 0 }, other)).toBe(false);
});

test("each seq of a session counts once in any order, while it is among the last that were seen", () => {
  const seen = new SeenSeqs(2);
  const counts = (session, ...seqs) => seqs.map((seq) => seen.add({ session, seq }));
  expect(counts("a", 1, 0, 1, undefined, undefined)).toEqual([true, true, false, true, true]);
  expect(counts("b", 1)).toEqual([true]);
  expect(counts("a", 0, 1)).toEqual([false, true]);
});
