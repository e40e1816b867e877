import fc from "fast-check";
import { expect, test } from "vitest";
import { diffLines, hexLines, jsonLines } from "./payload-lines.ts";

const shown = (lines) => lines.map(({ text }) => text).join("\n");

test("JSON is shown with the digits, escapes and keys that were sent", () => {
  const lines = jsonLines('\ufeff{"n":9007199254740993,"n":16.60,"a.b":[{},"\\u00e9:",-1e3],"__proto__":{"x":[]}}');
  expect(shown(lines).replace(/\s/g, "")).toBe(
    '{"n":9007199254740993,"n":16.60,"a.b":[{},"\\u00e9:",-1e3],"__proto__":{"x":[]}}',
  );
  expect(lines.flatMap(({ field }) => (field ? [field] : []))).toEqual([["n"], ["n"], ["a.b", "2"]]);
  expect(jsonLines('{"ms":NaN}')).toBeUndefined();
  expect(jsonLines("21.5")).toMatchObject([{ text: "21.5", field: [] }]);
});

test("any JSON is laid out as JSON.stringify would", () => {
  fc.assert(
    fc.property(fc.jsonValue(), (value) => shown(jsonLines(JSON.stringify(value))) === JSON.stringify(value, null, 2)),
  );
});

test("a difference marks only the values that changed", () => {
  const lines = diffLines(jsonLines('{"a":1,"b":2}'), jsonLines('{"a":5,"b":2,"c":3}'));
  expect(lines.flatMap(({ change, value }) => (change ? `${change} ${value}` : []))).toEqual([
    "removed 1",
    "added 5",
    "added 3",
  ]);
});

test("hex shows every byte beside its offset", () => {
  expect(shown(hexLines(Uint8Array.of(0, 255, 65, 1, 2, 3, 4, 5, 10)))).toMatch(
    /^00000 {2}00 ff 41 01 02 03 04 05 {2}··A·····\n00008 {2}0a +·$/,
  );
});
