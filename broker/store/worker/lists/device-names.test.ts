import fc from "fast-check";
import { expect, test } from "vitest";
import { nameKey } from "./device-names.ts";

test("keys sort as names do in a numeric English collation", () => {
  const { compare } = new Intl.Collator("en", { numeric: true });
  const id = fc.string({ unit: fc.constantFrom(..."aAbZ_-0019"), minLength: 1, maxLength: 4 });
  const path = fc.tuple(fc.constantFrom("g", "G", "g1", "g-"), id).map((ids) => ids.join("/"));
  fc.assert(
    fc.property(fc.array(path, { minLength: 60 }), (paths) => {
      const sorted = paths.toSorted((a, b) => (nameKey(a) < nameKey(b) ? -1 : 1));
      expect(sorted).toEqual(sorted.toSorted(compare));
    }),
  );
});
