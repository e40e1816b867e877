import { constants, createGunzip, gunzipSync } from "node:zlib";
import type { Limits } from "../../shared/protocol/limits.ts";
import type { PayloadOptions } from "../../shared/protocol/payload.ts";

const SCRATCH_BYTES = 256 * 1024;

/** What Node's own `gunzipSync` drives. Node has no public way to use one of these twice without waiting. */
interface NativeGunzip {
  _handle: {
    onerror(): void;
    reset(): void;
    writeSync(
      flush: number,
      from: Uint8Array,
      at: number,
      length: number,
      to: Buffer,
      toAt: number,
      room: number,
    ): void;
  };
  /** Begins with the room that is left. */
  _writeState: Uint32Array;
}

/**
 * For a small payload, setting up a stream and collecting it afterwards costs three times the inflating, so one is
 * kept. The result lasts until the next call. It is undefined for a large or faulty gzip.
 */
function smallGunzip(): (gzip: Uint8Array) => Uint8Array | undefined {
  const native = createGunzip() as unknown as NativeGunzip;
  const scratch = Buffer.allocUnsafe(SCRATCH_BYTES);
  let failed = false;
  native._handle.onerror = () => {
    failed = true;
  };
  return (gzip) => {
    failed = false;
    native._handle.reset();
    native._handle.writeSync(constants.Z_FINISH, gzip, 0, gzip.length, scratch, 0, SCRATCH_BYTES);
    const room = native._writeState[0];
    return failed || !room ? undefined : scratch.subarray(0, SCRATCH_BYTES - room);
  };
}

const gunzipIfSmall = smallGunzip();

/** How the console reads payloads, within its limits. */
export const payloadOptions = ({ maxInflatedBytes, maxJsonDepth }: Limits): PayloadOptions => ({
  gunzip(gzip) {
    const small = gunzipIfSmall(gzip);
    return small && small.length <= maxInflatedBytes ? small : gunzipSync(gzip, { maxOutputLength: maxInflatedBytes });
  },
  maxJsonDepth,
});
