import fc from "fast-check";
import { expect, test } from "vitest";
import { BlockWriter, readBlock } from "./block.ts";

const message = fc
  .record({
    id: fc.maxSafeNat(),
    time: fc.double({ min: 0, max: 9e12, noNaN: true }),
    topic: fc.oneof(fc.constantFrom("a", "b"), fc.string({ unit: "binary", minLength: 1 })),
    qos: fc.constantFrom(0, 1, 2),
    retain: fc.boolean(),
    payload: fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    stamp: fc.option(fc.record({ session: fc.constantFrom("s", "r"), t: fc.nat().map((us) => us / 1000) })),
  })
  .map(({ stamp, ...rest }) => ({ ...rest, ...stamp }));
const messagesIn = (block) => readBlock(block).map((record) => record.toMessage());

test("blocks of one writer give back any messages, and so do copies of their records in another order", () => {
  const property = fc.property(fc.array(fc.array(message), { maxLength: 3 }), (groups) => {
    const writer = new BlockWriter();
    const blocks = groups.map((messages) => {
      for (const one of messages) writer.add(one, one.id);
      return writer.finish();
    });
    expect(blocks.map(messagesIn)).toEqual(groups);
    for (const record of blocks.flatMap((block) => readBlock(block)).reverse()) writer.copy(record);
    expect(messagesIn(writer.finish())).toEqual(groups.flat().reverse());
  });
  fc.assert(property);
});
