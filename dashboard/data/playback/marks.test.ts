import { expect, test } from "vitest";
import { Marks } from "./marks.ts";

const entry = (kind, seq, t, value) => ({ kind, id: seq + 1, seq, t, endT: t, standsAlone: true, value });
const nowhere = () => false;

test("marks stand in order of time, each once, and a config that is only restated is no change", () => {
  const marks = new Marks();
  const entries = [
    entry("result", 0, 50, { id: "a", ok: false, name: "restart", error: "busy" }),
    entry("reported", 2, 40, { rev: "b", status: "pending", values: { g: 1 } }),
    entry("reported", 1, 30, { rev: "a", values: { g: 1 } }),
    entry("reported", 0, 10, { rev: "a", values: { g: 1 } }),
    entry("event", 0, 20, { name: "shot", data: "x".repeat(1000) }),
    entry("board", 0, 5, { cols: 1, cells: [2] }),
  ];
  for (const one of [...entries, ...entries]) marks.add(one, nowhere);
  expect(marks.all.map(({ t, name, level, detail }) => [t, name, level, detail.length])).toEqual([
    [10, "Config applied", "info", 7],
    [20, "shot", "info", 161],
    [40, "Config pending", "info", 7],
    [50, "restart failed", "error", 4],
  ]);
  expect(marks.isSample).toBe(false);
});

test("past the bound it says so, and keeps the errors, the cursor's surroundings and some of every stretch", () => {
  const marks = new Marks(1000);
  for (let t = 0; t < 20_000; t++) {
    marks.add(
      entry("event", t, t, { name: "log", level: t % 1000 === 1 ? "error" : "info" }),
      (at) => at >= 5000 && at < 5100,
    );
  }
  const count = (test) => marks.all.filter(test).length;
  expect(marks.isSample).toBe(true);
  expect(marks.all.length).toBeLessThanOrEqual(1000);
  expect(count(({ level }) => level === "error")).toBe(20);
  expect(count(({ t }) => t >= 5000 && t < 5100)).toBe(100);
  for (let from = 0; from < 20_000; from += 2000)
    expect(count(({ t }) => t >= from && t < from + 2000)).toBeGreaterThan(20);
});
