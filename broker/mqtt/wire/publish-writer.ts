import type { Publish, Qos } from "../../../shared/protocol/message.ts";
import type { Output } from "./output.ts";
import { SERVER_TERMS, type Terms } from "./packets.ts";
import { PropertyId } from "./read-properties.ts";
import { propertiesBytes, varintBytes, writeProperties, writeText, writeVarint } from "./write-properties.ts";

const PUBREL_HEADER = 0x6202_0000;
const ALIAS_BYTES = 3;

/** How a message goes to one client. */
export interface Sending {
  qos: Qos;
  retain: boolean;
  messageId?: number;
  /** The identifiers of the subscriptions that the message matched. */
  identifiers?: number[];
}

/** Writes messages straight into a connection's output, on its client's terms. */
export class PublishWriter {
  readonly output: Output;
  readonly terms: Terms;
  /** The first topics keep their aliases for as long as the connection lasts. */
  readonly #aliases = new Map<string, number>();
  readonly #maxAliases: number;
  readonly #onTooLarge: () => void;

  constructor(output: Output, terms: Terms, onTooLarge: () => void = () => {}) {
    this.output = output;
    this.terms = terms;
    this.#maxAliases = Math.min(terms.topicAliasMaximum, SERVER_TERMS.topicAliasMaximum);
    this.#onTooLarge = onTooLarge;
  }

  /** Writes a PUBLISH (MQTT 5, 3.3), or returns false if the client takes none so large [MQTT-3.1.2-25]. */
  publish(message: Publish, sending: Sending, dup: boolean): boolean {
    const known = this.#maxAliases > 0 ? this.#aliases.get(message.topic) : undefined;
    if (known && this.#write(message, "", known, sending, dup)) return true;
    const next = !known && this.#aliases.size < this.#maxAliases ? this.#aliases.size + 1 : 0;
    if (next && this.#write(message, message.topic, next, sending, dup)) {
      this.#aliases.set(message.topic, next);
      return true;
    }
    if (this.#write(message, message.topic, 0, sending, dup)) return true;
    this.#onTooLarge();
    return false;
  }

  pubrel(messageId: number): void {
    this.output.writeWord(PUBREL_HEADER + messageId);
  }

  #write({ payload, properties }: Publish, topic: string, alias: number, sending: Sending, dup: boolean): boolean {
    const { qos, retain, messageId = 0, identifiers } = sending;
    const hasProperties = this.terms.version === 5;
    let length = 2 + Buffer.byteLength(topic) + (qos > 0 ? 2 : 0) + payload.length;
    let listBytes = 0;
    if (hasProperties) {
      listBytes = (properties ? propertiesBytes(properties) : 0) + (alias ? ALIAS_BYTES : 0);
      if (identifiers) for (const identifier of identifiers) listBytes += 1 + varintBytes(identifier);
      length += varintBytes(listBytes) + listBytes;
    }
    const packetBytes = 1 + varintBytes(length) + length;
    if (packetBytes > this.terms.maxPacketBytes) return false;

    let offset = this.output.reserve(packetBytes);
    const { slab } = this.output;
    slab[offset++] = 0x30 | (dup ? 8 : 0) | (qos << 1) | (retain ? 1 : 0);
    offset = writeText(slab, writeVarint(slab, offset, length), topic);
    if (qos > 0) offset = slab.writeUInt16BE(messageId, offset);
    if (hasProperties) offset = writeVarint(slab, offset, listBytes);
    if (listBytes > 0) {
      if (properties) offset = writeProperties(slab, offset, properties);
      if (alias) offset = slab.writeUInt16BE(alias, slab.writeUInt8(PropertyId.topicAlias, offset));
      for (const identifier of identifiers ?? []) {
        offset = writeVarint(slab, slab.writeUInt8(PropertyId.subscriptionIdentifier, offset), identifier);
      }
    }
    slab.set(payload, offset);
    return true;
  }
}
