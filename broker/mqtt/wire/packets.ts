import type { Publish, Qos } from "../../../shared/protocol/message.ts";

/** The protocol level: 3 is MQTT 3.1, and 4 is 3.1.1. */
export type Version = 3 | 4 | 5;

/** The limits on what a client can be sent. Only an MQTT 5 client can state its own. */
export interface Terms {
  version: Version;
  /** The most unacknowledged messages at QoS 1 and 2. */
  receiveMaximum: number;
  maxPacketBytes: number;
  topicAliasMaximum: number;
  /** Whether an acknowledgement may have a reason string. */
  wantsReasons: boolean;
}

/** The terms of a client that states none. */
export const usualTerms = (version: Version): Terms => ({
  version,
  receiveMaximum: 65_535,
  maxPacketBytes: 5 + 268_435_455,
  topicAliasMaximum: 0,
  wantsReasons: true,
});

export interface Will extends Publish {
  delaySeconds?: number;
}

export interface ConnectPacket {
  cmd: "connect";
  terms: Terms;
  /** Empty if the broker is to assign one. */
  clientId: string;
  cleanStart: boolean;
  /** How long the session outlasts the connection. In 3.1.1 that is 0 for a clean session, and otherwise Infinity. */
  expirySeconds: number;
  keepAliveSeconds: number;
  will?: Will;
  username?: string;
  password?: string;
  authenticationMethod?: string;
}

export interface PublishPacket extends Publish {
  cmd: "publish";
  /** 0 at QoS 0. */
  messageId: number;
}

export interface ReceiptPacket {
  cmd: "puback" | "pubrec" | "pubrel" | "pubcomp";
  messageId: number;
  failed: boolean;
}

export interface Subscription {
  /** The filter. That of a shared subscription begins with `$share/` and its group. */
  topic: string;
  qos: Qos;
  /** The client is not sent its own messages. */
  noLocal?: boolean;
  retainAsPublished?: boolean;
  identifier?: number;
}

export interface SubscribePacket {
  cmd: "subscribe";
  messageId: number;
  requests: { subscription: Subscription; sendRetained: "always" | "ifNew" | "never" }[];
}

export interface UnsubscribePacket {
  cmd: "unsubscribe";
  messageId: number;
  filters: string[];
}

export interface DisconnectPacket {
  cmd: "disconnect";
  /** Only a normal disconnection discards the will [MQTT-3.14.4-3]. */
  normal: boolean;
  expirySeconds?: number;
}

/** What a client sends, checked, and in one form for every version. */
export type ClientPacket =
  | ConnectPacket
  | PublishPacket
  | ReceiptPacket
  | SubscribePacket
  | UnsubscribePacket
  | DisconnectPacket
  | { cmd: "pingreq" };

/** What the broker tells a client of MQTT 5 that it takes. */
export const SERVER_TERMS = {
  /** This is set as high as it can be, because MQTT.js ignores it. */
  receiveMaximum: 65_000,
  topicAliasMaximum: 256,
};

/** The limit for one client, and so also for one packet. */
export const MAX_SUBSCRIPTIONS = 10_000;
