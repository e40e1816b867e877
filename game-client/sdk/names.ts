import { protocolLimits } from "../../shared/protocol/limits.ts";

/** `String` throws on an object without a prototype. */
function textOf(value: unknown): string {
  try {
    return String(value);
  } catch {
    return typeof value;
  }
}

/** Makes any value a valid name. The console would refuse a whole batch over one empty or overlong name. */
export const toName = (name: unknown): string => textOf(name).slice(0, protocolLimits.maxNameChars) || "unnamed";

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : textOf(error));

/** Eight characters, from 40 random bits. `crypto.randomUUID` is missing on a plain http:// page. */
export const randomId = (): string =>
  Array.from(crypto.getRandomValues(new Uint8Array(8)), (byte) => (byte % 32).toString(32)).join("");

/** Such as 20270102-154237-k3x9a0bc. The time in it is only for people, and for sorting the backlog of earlier runs. */
export const newSessionId = (): string =>
  `${new Date().toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-")}-${randomId()}`;
