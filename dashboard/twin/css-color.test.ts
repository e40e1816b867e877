import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { textOf } from "../../tests/support/damage.ts";
import { cssColor } from "./css-color.ts";

test("a hex colour is read with or without its alpha", () => {
  const property = fc.property(fc.stringMatching(/^[0-9a-f]{6}$/), fc.constantFrom("", "FF", "80"), (hex, alpha) => {
    expect(cssColor(`#${hex}${alpha}`).getHexString()).toBe(hex);
  });
  fc.assert(property);
});

test("any text is a colour that can be drawn", () => {
  vi.spyOn(console, "warn").mockImplementation(() => {});
  const property = fc.property(textOf(..."#f1,%.)", "rgb(", "hsl(", "red", "constructor", "__proto__"), (text) => {
    expect(cssColor(text).toArray().every(Number.isFinite)).toBe(true);
  });
  fc.assert(property, { numRuns: 400 });
});
