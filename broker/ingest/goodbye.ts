import { gunzipSync } from "node:zlib";
import type { Message } from "../../shared/protocol/message.ts";
import { readPayload } from "../../shared/protocol/payload.ts";

/**
 * Whether a readable status is an offline one with a `t`. A goodbye has a `t`, but a will is fixed at login and cannot.
 */
export function isTimedGoodbye({ payload }: Pick<Message, "payload">): boolean {
  const { online, t } = readPayload(payload, { gunzip: gunzipSync, maxJsonDepth: Infinity });
  return online === false && Boolean(t);
}
