/** The reason codes of MQTT 5 (2.4) that the broker sends or acts on. */
export const Reason = {
  success: 0x00,
  noSubscriptionExisted: 0x11,
  /** This one and all above it are failures. */
  unspecifiedError: 0x80,
  malformedPacket: 0x81,
  protocolError: 0x82,
  unsupportedProtocolVersion: 0x84,
  clientIdNotValid: 0x85,
  notAuthorized: 0x87,
  serverUnavailable: 0x88,
  serverShuttingDown: 0x8b,
  badAuthenticationMethod: 0x8c,
  keepAliveTimeout: 0x8d,
  sessionTakenOver: 0x8e,
  topicFilterInvalid: 0x8f,
  topicNameInvalid: 0x90,
  receiveMaximumExceeded: 0x93,
  topicAliasInvalid: 0x94,
  packetTooLarge: 0x95,
  quotaExceeded: 0x97,
} as const;

export type ReasonCode = (typeof Reason)[keyof typeof Reason];

/** Why the broker says no. The message is listed under problems, and a client of MQTT 5 is sent both. */
export interface Refusal {
  code: ReasonCode;
  message: string;
}

/** A packet that breaks the standard or a fixed limit. The message is the cause, as a phrase. */
export class PacketFault extends Error {
  readonly code: ReasonCode;

  constructor(code: ReasonCode, cause: string) {
    super(cause);
    this.code = code;
  }
}

/** A fault for a packet that cannot be parsed. */
export const malformed = (cause: string): PacketFault => new PacketFault(Reason.malformedPacket, cause);

/** A fault for a packet that can be parsed, but says what is not allowed. */
export const notAllowed = (cause: string): PacketFault => new PacketFault(Reason.protocolError, cause);
