import { generate } from "mqtt-packet";
import { expect, test } from "vitest";
import { SizeFilter, TOO_LARGE_TOPIC } from "./size-filter.ts";

const publish = (topic: string, payload: string, qos: 0 | 1 | 2): Buffer =>
  generate({ cmd: "publish", topic, payload, qos, messageId: 7, retain: false, dup: false });

test.each([1, 3, 100, 10_000])("read %i bytes at a time, only the packets past the limit are replaced", (step) => {
  const largest = publish("fits", "x".repeat(189), 1);
  const levels = [0, 1, 2] as const;
  const stream = Buffer.concat(levels.flatMap((qos) => [publish("large", "x".repeat(300), qos), largest]));
  const filter = new SizeFilter(largest.length);
  const passed: Buffer[] = [];
  for (let i = 0; i < stream.length; i += step) passed.push(...filter.pass(stream.subarray(i, i + step)));
  const expected = levels.flatMap((qos) => [publish(TOO_LARGE_TOPIC, "large", qos), largest]);
  expect(Buffer.concat(passed)).toEqual(Buffer.concat(expected));
});

test("a length that never ends is an error", () => {
  expect(() => [...new SizeFilter(200).pass(Buffer.from([0x30, 255, 255, 255, 255]))]).toThrow(/malformed/);
});
