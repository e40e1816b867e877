import { generate } from "mqtt-packet";
import type { Qos } from "../../../shared/protocol/message.ts";
import { OversizeError, PacketReader, packetBytes } from "../wire/packet-reader.ts";

/** The topic of a stand-in, whose payload is the real topic. No broker may send it [MQTT-4.7.3-2]. */
export const TOO_LARGE_TOPIC = "\0";

const PUBLISH = 3;

/** Builds the stand-in for the PUBLISH that the bytes begin, once its topic and id are there. */
function standIn(bytes: Buffer, protocolVersion: number): Buffer | undefined {
  const first = bytes.readUInt8(0);
  if (first >> 4 !== PUBLISH || packetBytes(bytes, 0) === Infinity) {
    throw new Error("it sent a packet that is malformed, or larger than --max-packet-bytes");
  }
  const qos = ((first >> 1) & 3) as Qos;
  const topicStart = bytes.findIndex((byte, i) => i > 0 && byte < 0x80) + 3;
  if (bytes.length < topicStart) return undefined;
  const topicEnd = topicStart + bytes.readUInt16BE(topicStart - 2);
  if (bytes.length < topicEnd + (qos > 0 ? 2 : 0)) return undefined;
  const messageId = qos > 0 ? bytes.readUInt16BE(topicEnd) : undefined;
  const payload = bytes.subarray(topicStart, topicEnd);
  return generate(
    { cmd: "publish", topic: TOO_LARGE_TOPIC, payload, qos, messageId, retain: false, dup: false },
    { protocolVersion },
  );
}

/**
 * Skips the other broker's messages that are too large, without gathering them. A stand-in takes the place of each,
 * to be acknowledged: closing the connection instead would only make the broker send the same message again, for ever.
 */
export class SizeFilter {
  readonly #maxBytes: number;
  readonly #reader = new PacketReader();
  readonly #protocolVersion: number;
  #skipBytes = 0;

  constructor(maxBytes: number, protocolVersion = 4) {
    this.#maxBytes = maxBytes;
    this.#protocolVersion = protocolVersion;
  }

  /** Yields whole packets. Throws if the stream cannot be followed further. */
  *pass(chunk: Buffer): Generator<Buffer> {
    this.#add(chunk);
    for (let packets = this.#take(); packets; packets = this.#take()) yield packets;
  }

  #add(bytes: Buffer): void {
    if (bytes.length > this.#skipBytes) this.#reader.add(bytes.subarray(this.#skipBytes));
    this.#skipBytes = Math.max(0, this.#skipBytes - bytes.length);
  }

  #take(): Buffer | undefined {
    try {
      return this.#reader.take(this.#maxBytes, Infinity, true);
    } catch (error) {
      if (!(error instanceof OversizeError)) throw error;
      const bytes = this.#reader.takeAll();
      const packet = standIn(bytes, this.#protocolVersion);
      if (packet) this.#skipBytes = packetBytes(bytes, 0);
      this.#add(bytes);
      return packet;
    }
  }
}
