import type { Codec, Wish } from "./codec.ts";
import type { EncodedPicture } from "./screen-messages.ts";

const QUALITIES = { sharp: 0.9, usual: 0.5, coarsest: 0.3 };
/** The size of WebP's own blocks, so that a tile which is left out costs next to nothing. */
const TILE = 16;

/** For each tile, row by row, whether it or a pixel next to it has changed. */
function changedTiles(now: ImageData, before: ImageData): Uint8Array {
  const { width, height } = now;
  const [a, b] = [new Uint32Array(now.data.buffer), new Uint32Array(before.data.buffer)];
  const columns = Math.ceil(width / TILE);
  const changed = new Uint8Array(columns * Math.ceil(height / TILE));
  const tileOf = (pixel: number, size: number): number => Math.floor(Math.max(0, Math.min(size - 1, pixel)) / TILE);
  for (let y = 0, at = 0; y < height; y++) {
    const [above, below] = [tileOf(y - 1, height) * columns, tileOf(y + 1, height) * columns];
    for (let x = 0; x < width; x++, at++) {
      if (a[at] === b[at]) continue;
      const [left, right] = [tileOf(x - 1, width), tileOf(x + 1, width)];
      changed[above + left] = changed[above + right] = changed[below + left] = changed[below + right] = 1;
    }
  }
  return changed;
}

/** Clears the tiles that are not sent. WebP blends pixels with transparent neighbours, so the others' edges fade. */
function clearOthers(context: OffscreenCanvasRenderingContext2D, tiles: Uint8Array): void {
  const columns = Math.ceil(context.canvas.width / TILE);
  for (const [margin, globalAlpha] of [[1, 0.8] as const, [0, 1] as const]) {
    Object.assign(context, { globalCompositeOperation: "destination-out", globalAlpha }).beginPath();
    for (const [i, isSent] of tiles.entries()) {
      const [x, y] = [(i % columns) * TILE, Math.floor(i / columns) * TILE];
      if (!isSent) context.rect(x - margin, y - margin, TILE + 2 * margin, TILE + 2 * margin);
    }
    context.fill();
  }
}

/**
 * The codec for pages without a video encoder. It sends a whole image, and then patches in which only changed tiles are
 * opaque.
 */
export class ImageCodec implements Codec {
  readonly #context = new OffscreenCanvas(1, 1).getContext("2d", {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;
  #type = "image/webp";
  #last?: ImageData;
  /** The tiles that have changed since they were last sent sharp. Undefined for all of them. */
  #blurred?: Uint8Array;

  static async open(): Promise<ImageCodec> {
    const codec = new ImageCodec();
    // Safari writes no WebP. A JPEG cannot be transparent, so there every picture is whole.
    if ((await codec.#write(1)).type !== codec.#type) codec.#type = "image/jpeg";
    return codec;
  }

  async encode(pixels: ImageData, { isKey, coarseness }: Wish): Promise<EncodedPicture> {
    const context = this.#context;
    const { width, height } = pixels;
    const isSharp = coarseness === "sharp";
    const last = isKey || this.#type === "image/jpeg" ? undefined : this.#last;
    const wanted = last && (isSharp ? this.#blurred : changedTiles(pixels, last));
    const tiles = wanted?.includes(0) ? wanted : undefined;
    this.#last = pixels;
    if (isSharp) this.#blurred = new Uint8Array(Math.ceil(width / TILE) * Math.ceil(height / TILE));
    else this.#blurred = tiles && this.#blurred?.map((was, i) => was | (tiles[i] as number));

    Object.assign(context.canvas, { width, height });
    context.putImageData(pixels, 0, 0);
    if (tiles) clearOthers(context, tiles);
    const { sharp, usual, coarsest } = QUALITIES;
    const blob = await this.#write(isSharp ? sharp : usual + coarseness * (coarsest - usual));
    return { form: tiles ? "patch" : "image", isKey: !tiles, bytes: new Uint8Array(await blob.arrayBuffer()) };
  }

  #write(quality: number): Promise<Blob> {
    return this.#context.canvas.convertToBlob({ type: this.#type, quality });
  }
}
