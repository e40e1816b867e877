import type { Qos } from "../../../shared/protocol/message.ts";
import { endToEnd } from "../../../shared/protocol/properties.ts";
import { type Fields, quote } from "./fields.ts";
import { type ConnectPacket, usualTerms, type Version, type Will } from "./packets.ts";
import { readProperties, type WireProperties } from "./read-properties.ts";
import { malformed, notAllowed, PacketFault, Reason } from "./reasons.ts";

/** Mosquitto's bridges set this in the protocol level, to ask for no echo and for retain flags as published. */
const BRIDGE = 0x80;
const [RESERVED, CLEAN_START, WILL, WILL_QOS, WILL_RETAIN, PASSWORD, USERNAME] = [1, 2, 4, 0x18, 0x20, 0x40, 0x80];

/** A session expiry interval in seconds. The largest means never. */
export const expirySeconds = (interval: number): number => (interval === 0xffff_ffff ? Infinity : interval);

/** Reads the start of a CONNECT, which says how the rest is read and answered. */
export function readProtocol(fields: Fields): { version: Version; bridge: boolean } {
  const name = fields.text("protocol name");
  if (name !== "MQTT" && name !== "MQIsdp") throw malformed(`its protocol name is ${quote(name)}, not "MQTT"`);
  const level = fields.byte("protocol level");
  const version = level & ~BRIDGE;
  if (version === 3 || version === 4 || version === 5) return { version, bridge: level >= BRIDGE };
  const cause = `its protocol level is ${level}, which is none of MQTT 3.1, 3.1.1 and 5`;
  throw new PacketFault(Reason.unsupportedProtocolVersion, cause);
}

/**
 * Reads the rest of a CONNECT (MQTT 5, 3.1). `onClientId` is called early, so that a later fault can name the client.
 */
export function readConnect(fields: Fields, version: Version, onClientId: (id: string) => void): ConnectPacket {
  const flags = fields.byte("connect flags");
  const keepAliveSeconds = fields.uint16("keep-alive");
  const properties: WireProperties = (version === 5 && readProperties(fields, "CONNECT")) || {};
  const clientId = fields.text("client id");
  onClientId(clientId);
  if (flags & RESERVED) throw malformed("its CONNECT sets the reserved flag");
  if (!(flags & WILL) && flags & (WILL_QOS | WILL_RETAIN))
    throw malformed("it has a will's QoS or retain, but no will");
  // [MQTT-3.1.2-22] of 3.1.1, which MQTT 5 dropped.
  if (version < 5 && flags & PASSWORD && !(flags & USERNAME)) throw malformed("it gave a password but no user name");
  if (properties.authenticationData && properties.authenticationMethod === undefined) {
    throw notAllowed("it gave authentication data but no method");
  }
  const cleanStart = (flags & CLEAN_START) !== 0;
  const usual = usualTerms(version);
  return {
    cmd: "connect",
    terms: {
      version,
      receiveMaximum: properties.receiveMaximum ?? usual.receiveMaximum,
      maxPacketBytes: Math.min(properties.maximumPacketSize ?? Infinity, usual.maxPacketBytes),
      topicAliasMaximum: properties.topicAliasMaximum ?? usual.topicAliasMaximum,
      wantsReasons: properties.requestProblemInformation ?? usual.wantsReasons,
    },
    clientId,
    cleanStart,
    expirySeconds: version === 5 || cleanStart ? expirySeconds(properties.sessionExpiryInterval ?? 0) : Infinity,
    keepAliveSeconds,
    will: flags & WILL ? readWill(fields, version, flags) : undefined,
    username: flags & USERNAME ? fields.text("user name") : undefined,
    password: flags & PASSWORD ? Buffer.from(fields.binary("password")).toString() : undefined,
    authenticationMethod: properties.authenticationMethod,
  };
}

function readWill(fields: Fields, version: Version, flags: number): Will {
  const qos = (flags & WILL_QOS) >> 3;
  if (qos > 2) throw malformed("its will has QoS 3");
  const properties = version === 5 ? readProperties(fields, "will") : undefined;
  return {
    topic: fields.text("will's topic"),
    payload: Buffer.from(fields.binary("will's payload").buffer),
    qos: qos as Qos,
    retain: (flags & WILL_RETAIN) !== 0,
    properties: properties && endToEnd(properties),
    delaySeconds: properties?.willDelayInterval,
  };
}
