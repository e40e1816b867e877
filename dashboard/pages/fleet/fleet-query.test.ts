import fc from "fast-check";
import { expect, test } from "vitest";
import { textOf } from "../../../tests/support/damage.ts";
import { arrange } from "./fleet-query.ts";

const well = { game: "g", presence: "live", online: true, fps: [], errors: 0, missing: 0 };

test("a device is found by any text of its own, whatever else the address says", () => {
  const choice = textOf("constructor", "__proto__", "name", "all").filter(
    (text) => !/stale|offline|trouble/.test(text),
  );
  const property = fc.property(textOf(..."aB(\\*&+ "), choice, choice, (q, sort, show) => {
    const devices = [{ ...well, device: "d", tags: [q] }];
    expect(arrange(devices, new URLSearchParams({ q, sort, show }))).toEqual(devices);
    expect(arrange(devices, new URLSearchParams({ q: `${q} elsewhere`, sort, show }))).toEqual([]);
  });
  fc.assert(property);
});
