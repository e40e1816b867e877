import fc from "fast-check";
import { expect, test } from "vitest";
import * as ws from "ws";
import { damagedBytes, inReads } from "../../../tests/support/damage.ts";
import { FrameCutter } from "./frame-cutter.ts";

const PING = 9;
// Exported by `ws`, though not by its types.
const { Receiver, Sender } = ws as unknown as {
  Receiver: new (options: object) => NodeJS.WritableStream;
  Sender: { frame(data: Buffer, options: object): Buffer[] };
};

const frame = (data: Buffer, opcode: number, fin: boolean): Buffer =>
  Buffer.concat(Sender.frame(data, { opcode, fin, mask: true, readOnly: true }));

test("every byte of a message is shown as it arrives, however frames, fragments and reads are cut", () => {
  const fragment = fc.record({ bytes: fc.constantFrom(0, 1, 125, 126, 300, 70_000), ping: fc.boolean() });
  const readBytes = fc.array(fc.constantFrom(1, 2, 3, 7, 200, 65_536), { maxLength: 40 });
  fc.assert(
    fc.property(fc.array(fragment, { minLength: 1, maxLength: 5 }), readBytes, (fragments, reads) => {
      const parts = fragments.map(({ bytes }, i) => Buffer.alloc(bytes, `${i}abcdef`));
      const frames = parts.flatMap((part, i) => [
        ...(fragments[i]?.ping ? [frame(Buffer.from("ping"), PING, true)] : []),
        frame(part, i === 0 ? 2 : 0, false),
      ]);
      const unfinished = frame(Buffer.from("tail, and more"), 0, true).subarray(0, -", and more".length);
      let rest = Buffer.concat([...frames, unfinished]);
      const heard: Buffer[] = [];
      const pings: string[] = [];
      const receiver = new Receiver({ isServer: true, allowSynchronousEvents: true });
      receiver.on("message", (data) => heard.push(data)).on("ping", (data) => pings.push(`${data}`));
      const cutter = new FrameCutter();
      for (const bytes of [...reads, rest.length]) {
        for (const piece of cutter.cut(rest.subarray(0, bytes))) receiver.write(piece);
        rest = rest.subarray(bytes);
      }
      expect(Buffer.concat(heard).equals(Buffer.concat([...parts, Buffer.from("tail")]))).toBe(true);
      expect(pings).toEqual(fragments.filter(({ ping }) => ping).map(() => "ping"));
    }),
  );
});

test("damaged frames are left for ws to judge, and a read grows only by a few headers", () => {
  const stream = Buffer.concat([0, 5, 126].map((bytes, i) => frame(Buffer.alloc(bytes, "ab"), i ? 0 : 2, i === 2)));
  const property = fc.property(damagedBytes(stream).chain(inReads), (reads) => {
    const cutter = new FrameCutter();
    for (const read of reads) expect(Buffer.concat(cutter.cut(read)).length).toBeLessThanOrEqual(read.length + 42);
  });
  fc.assert(property, { numRuns: 400 });
});
