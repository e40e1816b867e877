import fc from "fast-check";
import { expect, test } from "vitest";
import { outcomeOf, textOf } from "../../tests/support/damage.ts";
import { assign } from "./assignments.ts";

test("any JSON is assigned as itself, and any text to a key that takes only text", () => {
  const schema = { properties: { name: { type: ["string"] } } };
  const text = textOf(..."=1[{ a", "true").filter((one) => !one.includes('"'));
  const property = fc.property(fc.json({ maxDepth: 3 }), text, (json, name) => {
    expect(assign([`value=${json}`, `name=${name}`], { schema, values: {} })).toEqual({
      value: JSON.parse(json),
      name,
    });
  });
  fc.assert(property);
});

test("any pairs give values that JSON can carry or a plain error, and touch no prototype", () => {
  const pair = textOf(..."a.=\\1[{ ", "__proto__", "constructor", "1e999");
  const property = fc.property(fc.array(pair, { maxLength: 2 }), (pairs) => {
    const { value = {} } = outcomeOf(() => assign(pairs, { values: { a: 1 } }));
    expect(Object.getPrototypeOf(value)).toBe(Object.prototype);
    expect(Object.keys(Object.prototype)).toEqual([]);
    expect(JSON.stringify(value)).not.toMatch(/":null/);
  });
  fc.assert(property, { numRuns: 400 });
});
