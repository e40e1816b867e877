import type { Properties } from "../../../shared/protocol/message.ts";
import { endToEnd } from "../../../shared/protocol/properties.ts";
import { Fields } from "../wire/fields.ts";
import { readProperties } from "../wire/read-properties.ts";

const QOS_BITS = 0b110;

/**
 * Reads an MQTT 5 PUBLISH's properties. MQTT.js does not check them, and reorders user properties. Throws a
 * `PacketFault`.
 */
export function publishedProperties(packet: Buffer): Properties | undefined {
  const fields = new Fields(packet, 0, packet.length);
  const hasId = (fields.byte("header") & QOS_BITS) !== 0;
  fields.varint("length");
  fields.section(fields.uint16("topic") + (hasId ? 2 : 0), "topic");
  const properties = readProperties(fields, "PUBLISH");
  return properties && endToEnd(properties);
}
