import { open } from "node:fs/promises";
import zstd from "@foxglove/wasm-zstd";
import { McapIndexedReader, McapWriter } from "@mcap/core";
import type { StoredMessage } from "../../shared/protocol/message.ts";

const toNs = (ms: number): bigint => BigInt(ms) * 1_000_000n;

/** Writes only the raw messages, with the library's default chunks, and opens the file's index once. */
export async function mcapOf(batches: AsyncIterable<StoredMessage[]>, path: string, compressed: boolean) {
  await zstd.isLoaded;
  const file = await open(path, "w+");
  let size = 0n;
  const writer = new McapWriter({
    writable: {
      position: () => size,
      async write(bytes) {
        size += BigInt(bytes.length);
        await file.appendFile(bytes);
      },
    },
    compressChunk: compressed ? (bytes) => ({ compression: "zstd", compressedData: zstd.compress(bytes) }) : undefined,
  });
  await writer.start({ profile: "", library: "" });
  const channels = new Map<string, number>();
  for await (const batch of batches) {
    for (const { topic, time, payload } of batch) {
      const channel = { topic, schemaId: 0, messageEncoding: "", metadata: new Map() };
      const channelId = channels.get(topic) ?? (await writer.registerChannel(channel));
      channels.set(topic, channelId);
      await writer.addMessage({ channelId, sequence: 0, logTime: toNs(time), publishTime: toNs(time), data: payload });
    }
  }
  await writer.end();

  const reader = await McapIndexedReader.Initialize({
    readable: {
      size: async () => size,
      read: async (at, length) =>
        (await file.read(Buffer.allocUnsafe(Number(length)), 0, Number(length), Number(at))).buffer,
    },
    decompressHandlers: { zstd: (bytes, length) => zstd.decompress(bytes, Number(length)) },
  });
  return {
    /** Both ends are included. */
    async count(fromTime: number, toTime: number, validateCrcs: boolean): Promise<number> {
      let messages = 0;
      for await (const _ of reader.readMessages({
        startTime: toNs(fromTime),
        endTime: toNs(toTime),
        validateCrcs,
      }))
        messages++;
      return messages;
    },
    close: () => file.close(),
  };
}
