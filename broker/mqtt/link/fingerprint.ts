import { createHash } from "node:crypto";
import type { Publish } from "../../../shared/protocol/message.ts";

/** The same for a message on every hop, whatever becomes of its QoS and flags. */
export const fingerprint = ({ topic, payload }: Publish): string =>
  createHash("sha256").update(`${topic}\0`).update(payload).digest("base64");
