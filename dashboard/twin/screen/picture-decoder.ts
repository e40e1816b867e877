import type { PictureEntry } from "../../../shared/screen/picture-chain.ts";

/** Draws a decoded picture. It must do so at once, since the source may be closed afterwards. */
export type Paint = (source: CanvasImageSource, width: number, height: number) => void;

/** Decodes chains of one form, one at a time. */
export interface PictureDecoder {
  /** Paints the last picture of a chain. Its first `known` pictures were the chain of the last call. */
  decode(chain: PictureEntry[], known: number, paint: Paint): Promise<void>;
  close(): void;
}
