import { createHash } from "node:crypto";
import type { Publish } from "../../../shared/protocol/message.ts";

/** A hash of the topic and payload, which stays the same across brokers even if the QoS and flags change. */
export const fingerprint = ({ topic, payload }: Publish): string =>
  createHash("sha256").update(`${topic}\0`).update(payload).digest("base64");
