import type { Qos } from "../../../shared/protocol/message.ts";
import { endToEnd } from "../../../shared/protocol/properties.ts";
import { Fields } from "./fields.ts";
import {
  type ClientPacket,
  type DisconnectPacket,
  type PublishPacket,
  type ReceiptPacket,
  SERVER_TERMS,
  type Version,
} from "./packets.ts";
import { expirySeconds, readConnect, readProtocol } from "./read-connect.ts";
import { readProperties } from "./read-properties.ts";
import { readSubscribe, readUnsubscribe } from "./read-subscribe.ts";
import { malformed, notAllowed, PacketFault, Reason } from "./reasons.ts";

const [RETAIN, DUP] = [1, 8];
const RECENT_TOPICS = 6;
const MAX_RECENT_CHARS = 160;
/** The packet types, by their number. */
const TYPES = [
  ...(["packet of type 0", "CONNECT", "CONNACK", "PUBLISH", "PUBACK", "PUBREC", "PUBREL", "PUBCOMP"] as const),
  ...(["SUBSCRIBE", "SUBACK", "UNSUBSCRIBE", "UNSUBACK", "PINGREQ", "PINGRESP", "DISCONNECT", "AUTH"] as const),
];
type Type = (typeof TYPES)[number];

/** The reason codes that each packet may have (MQTT 5, 3.4.2.1, 3.6.2.1 and 3.14.2.1). */
const RECEIVED_CODES = [0x00, 0x10, 0x80, 0x83, 0x87, 0x90, 0x91, 0x97, 0x99];
const RELEASED_CODES = [0x00, 0x92];
const DISCONNECT_CODES = [0x00, 0x04, 0x80, 0x81, 0x82, 0x83, 0x90, 0x93, 0x94, 0x95, 0x96, 0x97, 0x98, 0x99];

/**
 * Reads and checks the packets of one connection, in every version. Aedes' parser, mqtt-packet 9, loses the order of
 * user properties, alters text that is not UTF-8, and reads past the end of a packet into the next.
 */
export class Decoder {
  /** Set from the start of the CONNECT, so that a fault later in that packet can be answered in the right version. */
  version?: Version;
  clientId = "";
  #bridge = false;
  readonly #topicsByAlias = new Map<number, string>();
  /** Topic strings are reused, because V8 then hashes each only once for all the maps that it is looked up in. */
  readonly #recentTopics: string[] = [];

  /** Takes one whole packet. Throws a `PacketFault`. */
  decode(bytes: Buffer, start: number, end: number): ClientPacket {
    const fields = new Fields(bytes, start, end);
    const first = fields.byte("header");
    const type = TYPES[first >> 4] as Type;
    const flags = first & 0x0f;
    fields.varint("length");
    if (type === "PUBLISH") return this.#publish(fields, flags);
    // [MQTT-2.1.3-1]
    const required = type === "PUBREL" || type === "SUBSCRIBE" || type === "UNSUBSCRIBE" ? 2 : 0;
    if (flags !== required) throw malformed(`its ${type} has the header flags ${flags}, not ${required}`);
    const packet = this.#other(fields, type);
    if (fields.leftBytes > 0) throw malformed(`its ${type} has bytes left over`);
    return packet;
  }

  #other(fields: Fields, type: Type): ClientPacket {
    const { version } = this;
    if (version === undefined) {
      const protocol = readProtocol(fields);
      this.version = protocol.version;
      this.#bridge = protocol.bridge;
      return readConnect(fields, protocol.version, (clientId) => (this.clientId = clientId));
    }
    switch (type) {
      case "PUBACK":
        return this.#receipt(fields, "puback", RECEIVED_CODES);
      case "PUBREC":
        return this.#receipt(fields, "pubrec", RECEIVED_CODES);
      case "PUBREL":
        return this.#receipt(fields, "pubrel", RELEASED_CODES);
      case "PUBCOMP":
        return this.#receipt(fields, "pubcomp", RELEASED_CODES);
      case "SUBSCRIBE":
        return {
          cmd: "subscribe",
          messageId: packetId(fields),
          requests: readSubscribe(fields, version, this.#bridge),
        };
      case "UNSUBSCRIBE":
        return { cmd: "unsubscribe", messageId: packetId(fields), filters: readUnsubscribe(fields, version) };
      case "PINGREQ":
        return { cmd: "pingreq" };
      case "DISCONNECT":
        return this.#disconnect(fields);
      case "CONNECT":
        throw notAllowed("it sent a second CONNECT");
      case "AUTH":
        throw notAllowed("it sent an AUTH without an authentication method");
      case "packet of type 0":
        throw malformed("it sent a packet of type 0");
      default:
        throw notAllowed(`it sent a ${type}, which only a broker sends`);
    }
  }

  #publish(fields: Fields, flags: number): PublishPacket {
    const qos = (flags >> 1) & 3;
    if (qos > 2) throw malformed("its PUBLISH has QoS 3");
    if (qos === 0 && flags & DUP) throw malformed("its PUBLISH at QoS 0 is flagged as a duplicate");
    const named = fields.oneOf(this.#recentTopics) ?? this.#newTopic(fields);
    const messageId = qos > 0 ? packetId(fields) : 0;
    const properties = this.version === 5 ? readProperties(fields, "PUBLISH") : undefined;
    // [MQTT-3.3.4-6]
    if (properties?.subscriptionIdentifier) throw notAllowed("its PUBLISH has a subscription identifier");
    const topic = properties?.topicAlias === undefined ? named : this.#resolve(named, properties.topicAlias);
    if (topic === "") throw notAllowed("its PUBLISH has no topic");
    return {
      cmd: "publish",
      topic,
      qos: qos as Qos,
      retain: (flags & RETAIN) !== 0,
      payload: fields.rest(),
      // An alias is the only other property that it can have.
      properties: properties?.topicAlias === undefined ? properties : endToEnd(properties),
      messageId,
    };
  }

  #newTopic(fields: Fields): string {
    const before = fields.leftBytes;
    const topic = fields.text("topic");
    const isAscii = before - fields.leftBytes === 2 + topic.length;
    if (isAscii && topic.length <= MAX_RECENT_CHARS && this.#recentTopics.push(topic) > RECENT_TOPICS)
      this.#recentTopics.shift();
    return topic;
  }

  /** A topic beside an alias sets it (MQTT 5, 3.3.4). */
  #resolve(topic: string, alias: number): string {
    const most = SERVER_TERMS.topicAliasMaximum;
    if (alias === 0 || alias > most) {
      throw new PacketFault(Reason.topicAliasInvalid, `its topic alias is ${alias}, not from 1 to ${most}`);
    }
    if (topic) this.#topicsByAlias.set(alias, topic);
    const known = this.#topicsByAlias.get(alias);
    if (!known) throw notAllowed(`it used the topic alias ${alias} before setting it on this connection`);
    return known;
  }

  #receipt(fields: Fields, cmd: ReceiptPacket["cmd"], codes: number[]): ReceiptPacket {
    const messageId = packetId(fields);
    const failed = this.#reasonCode(fields, codes) >= Reason.unspecifiedError;
    if (this.#hasMore(fields)) readProperties(fields, "acknowledgement");
    return { cmd, messageId, failed };
  }

  #disconnect(fields: Fields): DisconnectPacket {
    const normal = this.#reasonCode(fields, DISCONNECT_CODES) === Reason.success;
    const interval = this.#hasMore(fields) ? readProperties(fields, "DISCONNECT")?.sessionExpiryInterval : undefined;
    return { cmd: "disconnect", normal, expirySeconds: interval === undefined ? undefined : expirySeconds(interval) };
  }

  #reasonCode(fields: Fields, codes: number[]): number {
    if (!this.#hasMore(fields)) return Reason.success;
    const code = fields.byte("reason code");
    if (!codes.includes(code)) throw notAllowed(`its reason code ${code} does not belong in that packet`);
    return code;
  }

  /** MQTT 5 may leave out a last reason code and empty properties. */
  #hasMore(fields: Fields): boolean {
    return this.version === 5 && fields.leftBytes > 0;
  }
}

function packetId(fields: Fields): number {
  const id = fields.uint16("packet id");
  if (id === 0) throw notAllowed("its packet id is 0");
  return id;
}
