import { gunzipSync } from "node:zlib";
import type { Limits } from "../../shared/protocol/limits.ts";
import type { PayloadOptions } from "../../shared/protocol/payload.ts";

/** Packed telemetry inflates about fivefold. Node's default buffer of 16 KB would cost more than a small batch's inflating. */
const chunkSizeFor = (gzip: Uint8Array): number => Math.min(64 + gzip.length * 6, 1024 * 1024);

/** How the console reads payloads, within its limits. */
export const payloadOptions = ({ maxInflatedBytes, maxJsonDepth }: Limits): PayloadOptions => ({
  gunzip: (gzip) => gunzipSync(gzip, { maxOutputLength: maxInflatedBytes, chunkSize: chunkSizeFor(gzip) }),
  maxJsonDepth,
});
