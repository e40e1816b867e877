import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { defaultLimits } from "../../shared/protocol/limits.ts";
import { payloadOptions } from "./payload-options.ts";

function outcome(inflate: () => Uint8Array): string {
  try {
    return Buffer.from(inflate()).toString("latin1");
  } catch (error) {
    return `refused: ${(error as Error).message}`;
  }
}

test("it inflates and refuses just as gunzipSync does, whatever came before", () => {
  const content = fc.oneof(
    fc.string(),
    fc.integer({ min: -1, max: 1 }).map((more) => "x".repeat(256 * 1024 + more)),
  );
  const members = fc.array(
    content.map((text) => gzipSync(text)),
    { minLength: 1, maxLength: 2 },
  );
  const harm = fc.constantFrom("none", "cut", "flip", "tail");
  const property = fc.property(members, harm, fc.nat(), fc.constantFrom(5, 1e6), (parts, how, at, maxInflatedBytes) => {
    let gzip = Buffer.concat(how === "tail" ? [...parts, Buffer.of(at % 3, 7)] : parts);
    if (how === "cut") gzip = gzip.subarray(0, 2 + (at % (gzip.length - 2)));
    if (how === "flip") gzip.writeUInt8(gzip.readUInt8(at % gzip.length) ^ 16, at % gzip.length);
    const { gunzip } = payloadOptions({ ...defaultLimits, maxInflatedBytes });
    expect(outcome(() => gunzip(gzip))).toBe(outcome(() => gunzipSync(gzip, { maxOutputLength: maxInflatedBytes })));
  });
  fc.assert(property, { numRuns: 200 });
});
