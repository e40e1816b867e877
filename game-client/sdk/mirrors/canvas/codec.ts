import type { EncodedPicture } from "./screen-messages.ts";

export interface Wish {
  /** A codec may make a keyframe unasked. */
  isKey: boolean;
  /** From 0, the usual quality, to 1, the coarsest that is still of use. "sharp" is the best, for a still picture. */
  coarseness: number | "sharp";
}

export interface Codec {
  /** The size changes only with a keyframe. */
  encode(pixels: ImageData, wish: Wish): Promise<EncodedPicture>;
}
