import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { defaultLimits } from "../../shared/protocol/limits.ts";
import { payloadOptions } from "./payload-options.ts";

const MAX_BYTES = 50_000;
const member = fc.tuple(fc.string(), fc.nat(6000)).map(([text, times]) => gzipSync(text.repeat(times)));
const payload = fc.oneof(
  member,
  fc.tuple(member, member).map((members) => Buffer.concat(members)),
  fc.tuple(member, fc.uint8Array()).map((parts) => Buffer.concat(parts)),
  fc.tuple(member, fc.nat()).map(([gzip, at]) => gzip.subarray(0, 2 + (at % (gzip.length - 2)))),
  fc.tuple(member, fc.nat(), fc.nat(255)).map(([gzip, at, byte]) => gzip.with(2 + (at % (gzip.length - 2)), byte)),
);

function outcome(inflate) {
  try {
    return inflate();
  } catch {
    return "refused";
  }
}

test("each payload inflates as it would alone, whatever came before it, and is left alone afterwards", () => {
  const { gunzip } = payloadOptions({ ...defaultLimits, maxInflatedBytes: MAX_BYTES });
  const text = (result) => Buffer.from(result).toString("latin1");
  const property = fc.property(fc.array(payload), (payloads) => {
    const expected = payloads.map((gzip) => outcome(() => gunzipSync(gzip, { maxOutputLength: MAX_BYTES })));
    expect(payloads.map((gzip) => outcome(() => gunzip(gzip))).map(text)).toEqual(expected.map(text));
  });
  fc.assert(property);
});
