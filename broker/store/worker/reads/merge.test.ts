import fc from "fast-check";
import { expect, test } from "vitest";
import { all } from "../../../../tests/support/store.ts";
import { BlockWriter, readBlock } from "../../block.ts";
import { emptyExtent, extend } from "../recording/generation.ts";
import { merge, type Source } from "./merge.ts";

const writer = new BlockWriter();

function sourceOf(items: { time: number; id: number }[]): Source {
  for (const { time, id } of items)
    writer.add({ time, topic: "t", qos: 0, retain: false, payload: Buffer.alloc(9) }, id);
  const block = writer.finish();
  const extent = emptyExtent();
  for (const record of readBlock(block)) extend(extent, record);
  return { extent, inflates: true, open: () => ({ records: readBlock(block) }) };
}

test("overlapping chunks come out in order, however little memory they may take", async () => {
  const chunks = fc.array(fc.array(fc.nat(20), { minLength: 1, maxLength: 30 }));
  const property = fc.asyncProperty(chunks, fc.constantFrom(1, -1), fc.nat(2000), async (times, sign, mostBytes) => {
    const items = times.map((chunk, c) => chunk.map((time, i) => ({ time, id: 1 + i * times.length + c })));
    const merged = await all(merge(items.map(sourceOf), { timeSign: sign, idSign: sign }, mostBytes));
    const sorted = items.flat().sort((a, b) => sign * (a.time - b.time || a.id - b.id));
    expect(merged.map(({ time, id }) => ({ time, id }))).toEqual(sorted);
  });
  await fc.assert(property);
});
