import { generate, type IConnackPacket, type Packet } from "mqtt-packet";
import type { Terms } from "./packets.ts";
import { Reason, type ReasonCode, type Refusal } from "./reasons.ts";

const MAX_REASON_CHARS = 600;

/** The CONNACK return codes of 3.1.1 (3.2.2.3). It has none for a malformed packet. */
const RETURN_CODES = new Map<ReasonCode, number>([
  [Reason.unsupportedProtocolVersion, 1],
  [Reason.clientIdNotValid, 2],
  [Reason.serverUnavailable, 3],
  [Reason.quotaExceeded, 3],
  [Reason.notAuthorized, 5],
  [Reason.topicNameInvalid, 5],
]);

type Reasoned = Extract<Packet, { cmd: "connack" | "disconnect" | "puback" | "pubrec" | "suback" }>;

/** Leaves the reason out if the packet would be too large with it. Mosquitto's clients refuse control characters. */
function withReason({ version, maxPacketBytes }: Terms, packet: Reasoned, reason?: string): Buffer {
  const options = { protocolVersion: version };
  if (version < 5 || reason === undefined) return generate(packet, options);
  const reasonString = reason.slice(0, MAX_REASON_CHARS).replace(/[\p{Cc}\p{Noncharacter_Code_Point}]/gu, "\ufffd");
  const bytes = generate({ ...packet, properties: { reasonString } }, options);
  return bytes.length <= maxPacketBytes ? bytes : generate(packet, options);
}

export function connack({ version }: Terms, sessionPresent: boolean, properties: IConnackPacket["properties"]): Buffer {
  return generate(
    { cmd: "connack", sessionPresent, returnCode: 0, reasonCode: Reason.success, properties },
    { protocolVersion: version },
  );
}

/** The last packet of a connection that is refused, if its version has one for the occasion. */
export function farewell(terms: Terms, loggedIn: boolean, { code, message }: Refusal): Buffer | undefined {
  const returnCode = RETURN_CODES.get(code);
  if (terms.version < 5 && (loggedIn || returnCode === undefined)) return undefined;
  if (loggedIn) return withReason(terms, { cmd: "disconnect", reasonCode: code }, message);
  return withReason(terms, { cmd: "connack", sessionPresent: false, returnCode, reasonCode: code }, message);
}

/** A PUBACK or PUBREC that refuses a message. Only MQTT 5 has these. */
export function failedReceipt(
  terms: Terms,
  cmd: "puback" | "pubrec",
  messageId: number,
  { code, message }: Refusal,
): Buffer {
  return withReason(terms, { cmd, messageId, reasonCode: code }, terms.wantsReasons ? message : undefined);
}

/** Each result is a granted QoS or a refusal. */
export function suback(terms: Terms, messageId: number, results: (number | Refusal)[]): Buffer {
  const codeOf = ({ code }: Refusal): number => (terms.version === 5 ? code : Reason.unspecifiedError);
  const granted = results.map((result) => (typeof result === "number" ? result : codeOf(result)));
  const reason = terms.wantsReasons ? results.find((result) => typeof result !== "number")?.message : undefined;
  return withReason(terms, { cmd: "suback", messageId, granted }, reason);
}

export function unsuback({ version }: Terms, messageId: number, existed: boolean[]): Buffer {
  const granted = existed.map((did) => (did ? Reason.success : Reason.noSubscriptionExisted));
  return generate({ cmd: "unsuback", messageId, granted }, { protocolVersion: version });
}
