import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { gunzip } from "./gunzip.ts";

const long = Buffer.from(JSON.stringify(Array.from({ length: 20_000 }, (_, i) => i)));

test("gzip of any members, at any level and with any padding, inflates as it does in the console", () => {
  const content = fc.oneof({ weight: 9, arbitrary: fc.uint8Array() }, fc.constant(long));
  const member = fc.tuple(content, fc.nat(9)).map(([bytes, level]) => gzipSync(bytes, { level }));
  const property = fc.property(fc.array(member, { minLength: 1, maxLength: 3 }), fc.nat(300), (members, padding) => {
    const bytes = Buffer.concat([...members, Buffer.alloc(padding)]);
    expect(gunzipSync(bytes).equals(gunzip(bytes))).toBe(true);
  });
  fc.assert(property);
});
