import { VP9_CODEC, type Vp9Format } from "../../../shared/screen/vp9-header.ts";
import type { PictureDecoder } from "./picture-decoder.ts";

/** A decoder may drop a frame without an error. This timeout keeps that from blocking all later frames. */
export const STALL_MS = 10_000;

const configOf = ({ width, height, matrix, fullRange }: Vp9Format): VideoDecoderConfig => ({
  ...{ codec: VP9_CODEC, codedWidth: width, codedHeight: height, optimizeForLatency: true },
  colorSpace: { matrix, fullRange, primaries: "bt709", transfer: "iec61966-2-1" },
  // A hardware decoder may hold a frame back until the next comes.
  hardwareAcceleration: "prefer-software",
});

/** VP9 by WebCodecs. */
export function videoDecoder(): PictureDecoder {
  let decoder: VideoDecoder | undefined;
  let listeners: VideoDecoderInit | undefined;
  const close = (): void => {
    if (decoder?.state !== "closed") decoder?.close();
  };
  return {
    decode(chain, known, paint) {
      let timer: ReturnType<typeof setTimeout>;
      return new Promise<void>((resolve, reject) => {
        timer = setTimeout(reject, STALL_MS, new Error("the decoder gave no picture"));
        listeners = {
          output(frame) {
            if (frame.timestamp === chain.length - 1) resolve(paint(frame, frame.displayWidth, frame.displayHeight));
            frame.close();
          },
          error: reject,
        };
        // A browser closes a decoder that has long been idle.
        const first = decoder?.state === "configured" ? known : 0;
        if (first === 0) {
          close();
          decoder = new VideoDecoder({ output: (one) => listeners?.output(one), error: (e) => listeners?.error(e) });
        }
        for (const [timestamp, { value }] of [...chain.entries()].slice(first)) {
          if (value.form === "vp9" && value.format) decoder?.configure(configOf(value.format));
          decoder?.decode(new EncodedVideoChunk({ type: value.isKey ? "key" : "delta", timestamp, data: value.bytes }));
        }
      }).finally(() => clearTimeout(timer));
    },
    close,
  };
}
