import fc from "fast-check";
import { generate } from "mqtt-packet";
import { expect, test } from "vitest";
import { damagedBytes, inReads, outcomeOf } from "../../../tests/support/damage.ts";
import { SizeFilter, TOO_LARGE_TOPIC } from "./size-filter.ts";

const publish = (topic: string, payload: string, qos: 0 | 1 | 2): Buffer =>
  generate({ cmd: "publish", topic, payload, qos, messageId: 7, retain: false, dup: false });

const MAX_BYTES = 200;

function passed(reads: Buffer[]): Buffer {
  const filter = new SizeFilter(MAX_BYTES);
  return Buffer.concat(reads.flatMap((read) => [...filter.pass(read)]));
}

test("however a stream is cut, only the packets past the limit are replaced", () => {
  const size = fc.oneof(fc.nat(300), fc.integer({ min: 185, max: 195 }), fc.constant(20_000));
  const message = fc.tuple(fc.constantFrom("a", "é/b", "t".repeat(250)), size, fc.constantFrom(0, 1, 2));
  const streams = fc.array(message).chain((messages) => {
    const packets = messages.map(([topic, bytes, qos]) => publish(topic, "x".repeat(bytes), qos));
    const expected = messages.map(([topic, , qos], i) =>
      packets[i].length > MAX_BYTES ? publish(TOO_LARGE_TOPIC, topic, qos) : packets[i],
    );
    return inReads(Buffer.concat(packets)).map((reads) => ({ reads, expected: Buffer.concat(expected) }));
  });
  const property = fc.property(streams, ({ reads, expected }) => {
    expect(passed(reads).equals(expected)).toBe(true);
  });
  fc.assert(property);
});

test("a damaged stream is followed, or given up as malformed", () => {
  const stream = Buffer.concat([0, 1, 2].flatMap((qos) => [publish("a", "x".repeat(199), qos), publish("b", "", qos)]));
  const property = fc.property(damagedBytes(stream).chain(inReads), (reads) => {
    expect(outcomeOf(() => passed(reads)).refusal ?? "malformed").toContain("malformed");
  });
  fc.assert(property, { numRuns: 400 });
});

test("a length that never ends is an error", () => {
  expect(() => [...new SizeFilter(200).pass(Buffer.from([0x30, 255, 255, 255, 255]))]).toThrow(/malformed/);
});
