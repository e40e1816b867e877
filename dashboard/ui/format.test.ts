import { expect, test } from "vitest";
import { formatBytes, formatDuration, formatMs, formatSessionTime } from "./format.ts";

test("numbers carry their units, roll over cleanly, and say when they are absent", () => {
  expect([0.01234, 999.6, 59_960, 185_000, 7_800_000, 9e7].map(formatDuration)).toEqual([
    "0.0123 ms",
    "1 s",
    "1 min",
    "3 min 5 s",
    "2 h 10 min",
    "1 d 1 h",
  ]);
  expect([0, 65_250.9, 36_003_000].map((t) => formatSessionTime(t))).toEqual(["0:00.000", "1:05.250", "10:00:03.000"]);
  expect([0, 1536, 10 * 2 ** 30].map(formatBytes)).toEqual(["0 B", "1.5 KB", "10 GB"]);
  expect([16.666, Number.NaN, undefined].map(formatMs)).toEqual(["16.7 ms", "–", "–"]);
});
