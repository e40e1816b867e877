import { gunzipSync } from "node:zlib";
import type { Limits } from "../../shared/protocol/limits.ts";
import type { PayloadOptions } from "../../shared/protocol/payload.ts";

/** How the console reads payloads, within its limits. */
export const payloadOptions = ({ maxInflatedBytes, maxJsonDepth }: Limits): PayloadOptions => ({
  gunzip: (bytes) => gunzipSync(bytes, { maxOutputLength: maxInflatedBytes }),
  maxJsonDepth,
});
