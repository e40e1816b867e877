import type { GlPixels, Shot } from "./screen-messages.ts";

function uprightImage({ width, height, pixels, isPremultiplied }: GlPixels): Promise<ImageBitmap> {
  const data = new Uint8ClampedArray(pixels.buffer);
  for (let at = 0; isPremultiplied && at < data.length; at += 4) {
    const alpha = data[at + 3] as number;
    if (alpha < 255) for (let i = at; i < at + 3; i++) data[i] = ((data[i] as number) * 255) / alpha;
  }
  return createImageBitmap(new ImageData(data, width, height), { imageOrientation: "flipY" });
}

/** Whether every pixel has the same colour, and that colour is black or nearly so. */
function isBlank({ data }: ImageData): boolean {
  const pixels = new Uint32Array(data.buffer);
  return data.subarray(0, 3).every((value) => value <= 1) && pixels.every((pixel) => pixel === pixels[0]);
}

/** Turns shots into opaque pixels of the size to send. */
export class ShotPainter {
  readonly #maxSide: number;
  readonly #context = new OffscreenCanvas(1, 1).getContext("2d", {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;
  #wasDrawn = false;

  constructor(maxSide: number) {
    this.#maxSide = maxSide;
  }

  /** Resolves to undefined until the canvas has first shown something other than empty or black. */
  async paint({ image, backdrop, isPixelated }: Shot): Promise<ImageData | undefined> {
    const context = this.#context;
    const bitmap = image instanceof ImageBitmap ? image : await uprightImage(image);
    // Pixel art is doubled, because codecs store one colour for two by two pixels, which would smear it.
    const room = this.#maxSide / Math.max(bitmap.width, bitmap.height);
    const scale = isPixelated && room >= 2 ? 2 : Math.min(1, room);
    const [width = 1, height = 1] = [bitmap.width, bitmap.height].map((side) => Math.max(1, Math.round(side * scale)));
    if (context.canvas.width !== width || context.canvas.height !== height)
      Object.assign(context.canvas, { width, height });
    Object.assign(context, { imageSmoothingEnabled: scale < 1, imageSmoothingQuality: "medium" });
    const over = (fillStyle: string): ImageData => {
      Object.assign(context, { fillStyle }).fillRect(0, 0, width, height);
      context.drawImage(bitmap, 0, 0, width, height);
      return context.getImageData(0, 0, width, height);
    };
    this.#wasDrawn ||= !isBlank(over("#010101"));
    const pixels = this.#wasDrawn ? over(backdrop) : undefined;
    bitmap.close();
    return pixels;
  }
}
