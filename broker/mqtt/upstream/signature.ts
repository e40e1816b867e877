import { hash } from "node:crypto";
import type { Publish } from "../../../shared/protocol/message.ts";
import { fingerprint } from "./fingerprint.ts";

// In MQTT 5 the link recognises its own messages by this user property, and needs to remember nothing. "No Local" does
// not help: it applies only to the connection that published, and the link subscribes on another.
const NAME = "playtwin-link";
const CHARS = 16;

/** The signature covers the content, so a message that someone has copied and edited is not taken for the console's. */
const signatureOf = (message: Publish, clientId: string): string =>
  hash("sha256", clientId + fingerprint(message), "base64url").slice(0, CHARS);

export function signed(message: Publish, clientId: string): Publish {
  const own = message.properties?.userProperties?.filter(([name]) => name !== NAME) ?? [];
  const userProperties: [string, string][] = [...own, [NAME, signatureOf(message, clientId)]];
  return { ...message, properties: { ...message.properties, userProperties } };
}

export const isSigned = (message: Publish, clientId: string): boolean =>
  message.properties?.userProperties?.some(
    ([name, value]) => name === NAME && value === signatureOf(message, clientId),
  ) ?? false;
