import fc from "fast-check";
import { expect, test } from "vitest";
import { textOf } from "../../../tests/support/damage.ts";
import { readMoment, writeMoment } from "./moment-address.ts";

const time = fc.double({ min: 0, max: 9e12, noNaN: true });
const search = textOf("?", "&", "t=", "&from=", "&to=", "&loop", "&panel=", "1", "-", "e999", ".", "%", "+", "NaN");

test("any moment reads back from any address, whose other parameters stay", () => {
  const span = fc.record({ from: time, to: time }).filter(({ from, to }) => from < to);
  const moment = fc.record(
    { cursorT: time, live: fc.boolean(), selection: span, loop: fc.boolean() },
    { requiredKeys: ["cursorT", "loop"] },
  );
  const property = fc.property(moment, search, (state, before) => {
    const { cursorT, live, selection, loop } = state;
    const after = writeMoment(state, before);
    expect(readMoment(after)).toEqual({ t: live ? undefined : cursorT, selection, loop });
    expect(new URLSearchParams(after).getAll("panel")).toEqual(new URLSearchParams(before).getAll("panel"));
  });
  fc.assert(property);
});

test("any address gives finite times, and a selection that runs forwards", () => {
  const property = fc.property(search, (text) => {
    const { t = 0, selection: { from, to } = { from: 0, to: 1 } } = readMoment(text);
    expect([t, from, to].every(Number.isFinite) && from < to).toBe(true);
  });
  fc.assert(property, { numRuns: 400 });
});
