import { McapWriter } from "@mcap/core";
import type { JsonObject } from "../../../../shared/protocol/fields.ts";
import type { Message } from "../../../../shared/protocol/message.ts";
import type { PayloadOptions } from "../../../../shared/protocol/payload.ts";
import { lineOf } from "../json-lines.ts";
import { Decoder } from "./decoder.ts";
import { schemaOf } from "./json-schema.ts";
import { ROLE, Role, T_IN_PAYLOAD, toNanoseconds } from "./layout.ts";
import { loadZstd } from "./zstd.ts";

const CHUNK_BYTES = 512 * 1024;
/** The index has an entry for each channel in each chunk, and stays in memory until the end. */
const MAX_CHANNELS = 4096;

/** Registers each channel at its first message. */
class Channels {
  readonly #writer: McapWriter;
  readonly #ids = new Map<string, number>();
  /** By topic, because a viewer wants one schema for all of a topic's channels. */
  readonly #schemaIds = new Map<string, number>();

  constructor(writer: McapWriter) {
    this.#writer = writer;
  }

  /** `key` stands for the topic and its metadata. Gives nothing once the file has all the channels it may have. */
  idOf(key: string): number | "new" | undefined {
    return this.#ids.get(key) ?? (this.#ids.size < MAX_CHANNELS ? "new" : undefined);
  }

  /** With a sample of its values, the channel is one of JSON. */
  async add(key: string, topic: string, metadata: Record<string, string | undefined>, sample?: JsonObject) {
    if (sample && !this.#schemaIds.has(topic)) {
      const data = Buffer.from(JSON.stringify(schemaOf(sample)));
      this.#schemaIds.set(topic, await this.#writer.registerSchema({ name: topic, encoding: "jsonschema", data }));
    }
    const id = await this.#writer.registerChannel({
      topic,
      schemaId: (sample && this.#schemaIds.get(topic)) ?? 0,
      messageEncoding: sample ? "json" : "application/octet-stream",
      metadata: new Map(Object.entries(metadata).filter((entry): entry is [string, string] => entry[1] !== undefined)),
    });
    this.#ids.set(key, id);
    return id;
  }
}

/** A recording as an indexed MCAP file. */
export async function* writeMcap(
  batches: AsyncIterable<Message[]>,
  options: PayloadOptions,
): AsyncIterable<Uint8Array> {
  const zstd = await loadZstd();
  const written: Uint8Array[] = [];
  let position = 0n;
  const writer = new McapWriter({
    chunkSize: CHUNK_BYTES,
    // The last chunk stays plain: a short file that is cut off then still gives up each of its whole messages.
    compressChunk: (data) =>
      data.length < CHUNK_BYTES
        ? { compression: "", compressedData: data }
        : { compression: "zstd", compressedData: zstd.compress(data, 1) },
    writable: {
      position: () => position,
      async write(bytes) {
        if (bytes.length > 0) written.push(bytes);
        position += BigInt(bytes.length);
      },
    },
  });
  const channels = new Channels(writer);
  const decoder = new Decoder(options);
  let linesId: number | undefined;
  const add = (channelId: number, time: number, data: Uint8Array, t?: number): Promise<void> => {
    const logTime = toNanoseconds(time);
    const publishTime = t === undefined ? logTime : toNanoseconds(t);
    return writer.addMessage({ channelId, sequence: 0, logTime, publishTime, data });
  };

  await writer.start({ profile: "", library: "playtwin" });
  for await (const batch of batches) {
    for (const message of batch) {
      const { time, topic, qos, retain, payload, session, t, inForce } = message;
      const { json, plot } = decoder.decode(message);
      // A viewer can read the payload itself only if it is plain JSON.
      const sample = payload[0] === 0x7b ? json : undefined;
      const tFrom = t !== undefined && json?.t === t ? T_IN_PAYLOAD : undefined;
      const key = `${qos} ${retain} ${!sample} ${tFrom} ${inForce} ${session ?? ""} ${topic}`;
      // MCAP readers drop a BOM from the start of a channel's topic.
      let id = topic.startsWith("\ufeff") ? undefined : channels.idOf(key);
      if (id === "new") {
        const metadata = {
          [ROLE]: Role.raw,
          qos: `${qos}`,
          retain: `${retain}`,
          session,
          t: tFrom,
          inForce: inForce && "true",
        };
        id = await channels.add(key, topic, metadata, sample);
      }
      if (id !== undefined) await add(id, time, payload, t);
      else {
        linesId ??= await channels.add(Role.lines, "other-topics", { [ROLE]: Role.lines }, { topic, payload: "" });
        await add(linesId, time, Buffer.from(lineOf(message)));
      }

      if (!plot) continue;
      const plotTopic = `decoded/${topic}`;
      let plotId = channels.idOf(plotTopic);
      if (plotId === "new") plotId = await channels.add(plotTopic, plotTopic, { [ROLE]: Role.decoded }, plot.sample);
      for (const { time, value } of plot.values) {
        if (plotId !== undefined) await add(plotId, time, Buffer.from(JSON.stringify(value)));
      }
      yield* written.splice(0);
    }
    yield* written.splice(0);
  }
  await writer.end();
  yield* written;
}
