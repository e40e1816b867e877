import fc from "fast-check";
import { expect, test } from "vitest";
import { textOf } from "../../tests/support/damage.ts";
import { patternTester } from "./patterns.ts";

const atom = fc.constantFrom("a", "é", ".", "\\d", "\\w", "\\s", "\\S", "[a-c]", "[^a]", "(a|1)", "\\.", "\\u00e9");
const term = fc.tuple(atom, fc.constantFrom("", "", "*", "+", "?", "{2}"));
const pattern = fc
  .tuple(fc.constantFrom("", "^"), fc.array(term, { maxLength: 3 }), fc.constantFrom("", "$"))
  .map((parts) => parts.flat(2).join(""));
const textFrom = (chars) => fc.string({ unit: fc.constantFrom(...chars), maxLength: 4 });

test("a pattern decides as JavaScript's does", () => {
  const property = fc.property(pattern, textFrom("ab1é. \n"), (source, text) => {
    expect(patternTester()(source, text)).toBe(new RegExp(source).test(text));
  });
  fc.assert(property, { numRuns: 400 });
});

test("where dialects differ, no text is refused that the device would take", () => {
  const property = fc.property(pattern, textFrom("a\u00a0\u3000\v\r🎮"), (source, text) => {
    if (new RegExp(source, "u").test(text)) expect(patternTester()(source, text)).toBe(true);
  });
  fc.assert(property, { numRuns: 400 });
});

test("any text may stand as a pattern", () => {
  const property = fc.property(textOf(..."a\\([{}])|*?^,9", "(?<", "(?=", "\\p{"), (source) => {
    expect(patternTester()(source, "a")).toBeTypeOf("boolean");
  });
  fc.assert(property);
});
