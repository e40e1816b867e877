import { constants, Gunzip } from "minizlib";
import type { Limits } from "../../shared/protocol/limits.ts";
import type { PayloadOptions } from "../../shared/protocol/payload.ts";

/** Keeps one inflater: `gunzipSync` makes a new one each time, which costs more than inflating a batch of steps. */
function gunzipper(maxOutputLength: number): PayloadOptions["gunzip"] {
  // minizlib hands its options to Node's zlib, though its types list only some of them.
  const options = { maxOutputLength, flush: constants.Z_FINISH };
  let stream: Gunzip | undefined;
  return (gzip) => {
    // A faulty payload throws and closes the stream, so a new one is needed then.
    if (!stream || stream.sawError) stream = new Gunzip(options);
    stream.write(gzip as Buffer);
    stream.reset();
    return stream.read() ?? new Uint8Array();
  };
}

/** How the console reads payloads, within its limits. */
export const payloadOptions = ({ maxInflatedBytes, maxJsonDepth }: Limits): PayloadOptions => ({
  gunzip: gunzipper(maxInflatedBytes),
  maxJsonDepth,
});
