import type { Publish } from "../../../shared/protocol/message.ts";
import { propertiesBytes } from "../wire/write-properties.ts";

/** What keeping a message costs beyond its bytes, so that limits in bytes bound empty messages too. */
const OVERHEAD_BYTES = 128;
const USER_PROPERTY_BYTES = 64;

/** Milliseconds on a clock that keeps running through sleeps and restarts, and ignores changes of the host's clock. */
export type Now = () => number;

/** A message as the broker holds it. */
export interface Kept extends Publish {
  /** When the message expires, on the `Now` clock. Absent if it has no expiry interval. */
  expiresAt?: number;
  /** For a retained message: the id of the client that published it, or a hash of a long id. */
  publisher?: string;
}

export function keptBytes({ topic, payload, properties }: Publish): number {
  const bytes = OVERHEAD_BYTES + topic.length + payload.length;
  if (!properties) return bytes;
  return bytes + propertiesBytes(properties) + USER_PROPERTY_BYTES * (properties.userProperties?.length ?? 0);
}

/**
 * Copies a message to keep it. An arriving payload is a view of a whole network read, and would keep all of it alive.
 */
export function copyToKeep<T extends Publish>(message: T): T {
  if (!ArrayBuffer.isView(message.payload) || message.payload.buffer.byteLength === message.payload.length) {
    return { ...message };
  }
  const payload = Buffer.allocUnsafeSlow(message.payload.length);
  payload.set(message.payload);
  return { ...message, payload };
}

/** Starts a message's expiry interval, if it has one. */
export function arrived(message: Publish, now: Now): Kept {
  const seconds = message.properties?.messageExpiryInterval;
  if (seconds === undefined) return message;
  const { topic, qos, retain, payload, properties } = message;
  return { topic, qos, retain, payload, properties, expiresAt: now() + 1000 * seconds };
}

export const hasExpired = ({ expiresAt }: Kept, now: Now): boolean => expiresAt !== undefined && expiresAt <= now();

/** The message with its expiry interval reduced to what is left [MQTT-3.3.2-6]. */
export function aged(message: Kept, now: Now): Publish {
  const { topic, qos, retain, payload, properties, expiresAt } = message;
  if (expiresAt === undefined) return message;
  const interval = properties?.messageExpiryInterval ?? 0;
  const left = Math.max(0, Math.min(interval, Math.ceil((expiresAt - now()) / 1000)));
  if (left === interval) return message;
  return { topic, qos, retain, payload, properties: { ...properties, messageExpiryInterval: left } };
}
