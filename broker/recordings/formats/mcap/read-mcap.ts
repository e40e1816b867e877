import { McapRecordBuilder, McapStreamReader, type McapTypes } from "@mcap/core";
import type { Message } from "../../../../shared/protocol/message.ts";
import { isId } from "../../../../shared/protocol/topics.ts";
import { asBuffer } from "../../bytes.ts";
import { qosField } from "../fields.ts";
import { messageOfLine } from "../json-lines.ts";
import { FileError, type FormatReader, RecordError } from "../reading.ts";
import { recordsOfCutChunk } from "./cut-chunk.ts";
import { ROLE, Role, T_IN_PAYLOAD, toMilliseconds } from "./layout.ts";
import { loadZstd } from "./zstd.ts";

const BATCH_MESSAGES = 1000;

function messageOf({ topic, metadata }: McapTypes.Channel, { logTime, publishTime, data }: McapTypes.Message): Message {
  const role = metadata.get(ROLE);
  if (role === Role.lines) return messageOfLine(asBuffer(data).toString("latin1"));
  const message: Message = { time: toMilliseconds(logTime), topic, qos: 0, retain: false, payload: data };
  if (role !== Role.raw) return message;
  message.qos = qosField(metadata.get("qos") ?? "");
  message.retain = metadata.get("retain") === "true";
  if (metadata.get("inForce") === "true") message.inForce = true;
  message.session = metadata.get("session");
  if (message.session === undefined) return message;
  if (!isId(message.session)) throw new RecordError("its session is not a valid id");
  if (metadata.get("t") !== T_IN_PAYLOAD) message.t = toMilliseconds(publishTime);
  return message;
}

/** Reads from the start and needs no index, so that a file that was cut off still gives up what it has. */
export const readMcap: FormatReader = async function* (chunks, reading) {
  const zstd = await loadZstd();
  const decompress = (bytes: Uint8Array, size: bigint): Uint8Array => {
    reading.checkRecordSize(Number(size));
    return zstd.decompress(bytes, Number(size));
  };
  const reader = new McapStreamReader({ decompressHandlers: { zstd: decompress } });
  const channels = new Map<number, McapTypes.Channel>();
  let dataEnded = false;

  function* drain(reader: McapStreamReader): Iterable<Message[]> {
    try {
      for (let record = reader.nextRecord(); record; record = reader.nextRecord()) {
        if (record.type === "Channel") channels.set(record.id, record);
        dataEnded ||= record.type === "DataEnd";
        const channel = record.type === "Message" && channels.get(record.channelId);
        if (record.type !== "Message" || !channel || channel.metadata.get(ROLE) === Role.decoded) continue;
        const message = record;
        reading.position++;
        reading.record(() => messageOf(channel, message));
        if (reading.position % BATCH_MESSAGES === 0) yield reading.take();
      }
    } catch (error) {
      yield reading.take();
      if (error instanceof FileError) throw error;
      const cause = error instanceof Error ? error.message : error;
      throw new FileError(`The MCAP file cannot be read after ${reading.place}: ${cause}. "mcap recover" may mend it.`);
    }
    yield reading.take();
  }

  reading.unit = "message";
  /** The pieces that hold the record which the reader still waits to see whole. */
  const tail: Buffer[] = [];
  let tailBytes = 0;
  for await (const chunk of chunks) {
    reader.append(chunk);
    yield* drain(reader);
    if (dataEnded) return;
    reading.checkRecordSize(reader.bytesRemaining());
    tail.push(chunk);
    tailBytes += chunk.length;
    while (tail[0] && tailBytes - tail[0].length >= reader.bytesRemaining()) tailBytes -= tail.shift()?.length ?? 0;
  }
  const rest = Buffer.concat(tail).subarray(tailBytes - reader.bytesRemaining());
  const records = recordsOfCutChunk(rest, decompress);
  if (records) {
    // A chunk's records can be read as if they stood outside it.
    const inner = new McapStreamReader({ noMagicPrefix: true });
    const known = new McapRecordBuilder();
    for (const channel of channels.values()) known.writeChannel(channel);
    inner.append(Buffer.concat([known.buffer, records]));
    yield* drain(inner);
  }
  reading.position++;
  reading.cut();
};
