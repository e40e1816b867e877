// What passes between the game's thread and the worker that encodes its pictures.
import type { PictureForm } from "../../../../shared/screen/picture.ts";
import type { CanvasMirrorOptions } from "./canvas-types.ts";

export type ScreenSettings = Required<CanvasMirrorOptions>;

/** RGBA, the bottom row first. */
export interface GlPixels {
  width: number;
  height: number;
  pixels: Uint8Array<ArrayBuffer>;
  isPremultiplied: boolean;
}

/** How the page shows the canvas. */
export interface Presentation {
  /** The colour behind it. */
  backdrop: string;
  isPixelated: boolean;
}

export interface Shot extends Presentation {
  t: number;
  image: ImageBitmap | GlPixels;
}

export interface EncodedPicture {
  form: PictureForm;
  isKey: boolean;
  bytes: Uint8Array<ArrayBuffer>;
}

export type ToScreenWorker =
  | { type: "start"; settings: ScreenSettings }
  | ({ type: "shot" } & Shot)
  /** Asks for the current picture again, as a keyframe. */
  | { type: "repeat"; t: number }
  /** Asks for the last picture's sharp version now, if that has not been sent. */
  | { type: "settle" };

export type FromScreenWorker =
  | { type: "picture"; t: number; picture: EncodedPicture }
  /** Answers a shot. The byte budget allows the next after `restMs`. */
  | { type: "taken"; restMs: number; wasDrawn: boolean }
  | { type: "settled" }
  | { type: "failed"; reason: string };
