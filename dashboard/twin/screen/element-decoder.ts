import type { PictureDecoder } from "./picture-decoder.ts";
import { STALL_MS } from "./video-decoder.ts";
import { FRAME_MS, toWebm } from "./webm.ts";

/**
 * Decodes VP9 with a video element, for a page outside a secure context, which has no WebCodecs. It decodes each chain
 * from its start.
 */
export function elementDecoder(): PictureDecoder {
  const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true, preload: "auto" });
  const close = (): void => URL.revokeObjectURL(video.src);
  return {
    async decode(chain, _known, paint) {
      const key = chain[0]?.value;
      if (key?.form !== "vp9" || !key.format) return;
      const frames = chain.map(({ value }) => value.bytes);
      const source = URL.createObjectURL(toWebm(key.format, frames));
      let timer: ReturnType<typeof setTimeout>;
      await new Promise((resolve, reject) => {
        timer = setTimeout(reject, STALL_MS, new Error("the decoder gave no picture"));
        close();
        Object.assign(video, {
          src: source,
          onloadedmetadata: () => (video.currentTime = ((chain.length - 0.5) * FRAME_MS) / 1000),
          onseeked: resolve,
          onerror: () => reject(new Error(video.error?.message)),
        });
      }).finally(() => clearTimeout(timer));
      paint(video, video.videoWidth, video.videoHeight);
    },
    close() {
      close();
      video.removeAttribute("src");
      video.load();
    },
  };
}
