import fc from "fast-check";
import { expect, test } from "vitest";
import { damagedBytes, outcomeOf } from "../../tests/support/damage.ts";
import { decodeRecords, encodeRecords } from "./records.ts";

test("records round-trip, and cut ones are refused", () => {
  const plain = fc.record({
    id: fc.maxSafeNat(),
    time: fc.double({ min: 0, noNaN: true }),
    topic: fc.string({ unit: "grapheme" }),
    qos: fc.constantFrom(0, 1, 2),
    retain: fc.boolean(),
    payload: fc.uint8Array(),
  });
  const stamped = fc
    .tuple(plain, fc.stringMatching(/^[\w-]{1,64}$/), fc.nat())
    .map(([message, session, t]) => ({ ...message, session, t }));
  fc.assert(
    fc.property(fc.array(fc.oneof(plain, stamped), { minLength: 1 }), (messages) => {
      const bytes = encodeRecords(messages);
      expect(decodeRecords(bytes)).toEqual(messages);
      expect(() => decodeRecords(bytes.subarray(0, -1))).toThrow(RangeError);
    }),
  );
});

test("damaged records are refused with their place, or are messages that lie within the bytes", () => {
  const message = { id: 1, time: 2, topic: "a/b", qos: 1, retain: true, payload: Buffer.from("{}") };
  const property = fc.property(damagedBytes(encodeRecords([message, { ...message, session: "s", t: 3 }])), (bytes) => {
    const { value = [], refusal } = outcomeOf(() => decodeRecords(bytes), RangeError);
    if (refusal) expect(refusal).toMatch(/^The record at byte \d+/);
    for (const { qos } of value) expect([0, 1, 2]).toContain(qos);
    expect(value.reduce((sum, { payload }) => sum + payload.length, 0)).toBeLessThanOrEqual(bytes.length);
  });
  fc.assert(property, { numRuns: 400 });
});
