import type { GameCanvas } from "./canvas-types.ts";
import type { GlPixels } from "./screen-messages.ts";

export interface Snapshot {
  t: number;
  image: Promise<ImageBitmap | GlPixels | undefined>;
}

/** The image resolves to undefined if the canvas has no size. */
export const snapshotOf = (canvas: GameCanvas, t: number): Snapshot => ({
  t,
  image: createImageBitmap(canvas as HTMLCanvasElement).catch(() => undefined),
});

export const dropSnapshot = ({ image }: Snapshot): void =>
  void image.then((taken) => taken instanceof ImageBitmap && taken.close());
