import type { Renderer, Texture, TextureSource, WebGLRenderer } from "pixi.js";
import { Turn } from "../../../../shared/world/paint.ts";
import { readRegion, unpremultiplied } from "../art/gpu-reader.ts";
import type { Box, FlatImage } from "../flat/flat-types.ts";

/** What the game draws into a texture is read at most this often. */
const REDRAWN_MS = 500;
const FILE = /\.(png|jpe?g|webp)(\?|$)|^data:image\/(png|jpeg|webp)/i;

/** The pixels of a texture that only the GPU has. */
export function readTexture(renderer: Renderer, texture: Texture): Promise<ImageBitmapSource> {
  const { frame, source } = texture;
  const [x = 0, y = 0, width = 1, height = 1] = [frame.x, frame.y, frame.width, frame.height].map((length, i) =>
    Math.max(i < 2 ? 0 : 1, Math.round(length * source.resolution)),
  );
  const { gl, texture: textures } = renderer as WebGLRenderer;
  if (!gl) return createImageBitmap(renderer.extract.canvas(texture) as HTMLCanvasElement, x, y, width, height);
  if ("fenceSync" in gl) return readRegion(gl, textures.getGlSource(source).texture, { x, y, width, height });
  return unpremultiplied(new Uint8ClampedArray(renderer.extract.pixels(texture).pixels), width);
}

/** Where a texture lies in its image. */
export function frameOf({ frame, uvs, rotate }: Texture): { frame: Box; turn: number } {
  const { x, y, width, height } = frame;
  const isSwapped = Math.abs(uvs.x1 - uvs.x0) < Math.abs(uvs.x3 - uvs.x0);
  const turn = (isSwapped ? Turn.swap : 0) + (uvs.x0 > uvs.x2 ? Turn.flipX : 0) + (uvs.y0 > uvs.y2 ? Turn.flipY : 0);
  return { frame: { x, y, width, height }, turn: rotate ? turn : 0 };
}

class PixiImage implements FlatImage {
  version = 0;
  /** The game has drawn into this texture, so its `resource` is no longer what it shows. */
  isDrawn = false;
  readonly #renderer: Renderer;
  readonly #source: TextureSource;
  readonly #TextureClass: typeof Texture;

  constructor(renderer: Renderer, texture: Texture) {
    this.#renderer = renderer;
    this.#source = texture.source;
    let type = texture.constructor;
    while (!Object.hasOwn(type, "WHITE") && Object.getPrototypeOf(type)) type = Object.getPrototypeOf(type);
    this.#TextureClass = type as typeof Texture;
    // A video changes all the time, and is never sent.
    if (this.#source.uploadMethodId !== "video") this.#source.on("update", () => this.version++);
  }

  get name(): string {
    return (this.#source.label ?? "").slice(0, 200) || `texture ${this.#source.uid}`;
  }

  get width(): number {
    return this.#source.width;
  }

  get height(): number {
    return this.#source.height;
  }

  get nearest(): boolean {
    return this.#source.style?.magFilter === "nearest";
  }

  get repeats(): boolean {
    return this.#source.style?.addressModeU === "repeat";
  }

  get mipmaps(): boolean {
    return this.#source.autoGenerateMipmaps;
  }

  get isPremultiplied(): boolean {
    return !this.#isOnGpu && this.#source.alphaMode === "premultiplied-alpha";
  }

  get periodMs(): number | undefined {
    return this.#isOnGpu ? REDRAWN_MS : undefined;
  }

  /** The loader names a source after its file. */
  get url(): string | undefined {
    const { resource, label, _sourceOrigin: origin } = this.#source;
    const url = resource?.currentSrc ?? (origin && origin === label ? origin : "");
    return !this.#isOnGpu && this.version === 0 && FILE.test(url) ? new URL(url, location.href).href : undefined;
  }

  get #isOnGpu(): boolean {
    return this.isDrawn || !["image", "video"].includes(this.#source.uploadMethodId);
  }

  pixels(): ReturnType<FlatImage["pixels"]> {
    const source = this.#source;
    if (source.destroyed || source.uploadMethodId === "video") return undefined;
    if (!this.#isOnGpu) return source.resource;
    const whole = new this.#TextureClass({ source });
    return readTexture(this.#renderer, whole).finally(() => whole.destroy());
  }
}

/** The images of one renderer's textures. */
export class Images {
  readonly #renderer: Renderer;
  readonly #images = new WeakMap<TextureSource, PixiImage>();
  readonly #drawn = new WeakSet<TextureSource>();

  constructor(renderer: Renderer) {
    this.#renderer = renderer;
  }

  /** Undefined for plain white. */
  of(texture: Texture): FlatImage | undefined {
    const { source } = texture;
    if (source.label === "WHITE") return undefined;
    let image = this.#images.get(source);
    if (!image) {
      image = Object.assign(new PixiImage(this.#renderer, texture), { isDrawn: this.#drawn.has(source) });
      this.#images.set(source, image);
    }
    return image;
  }

  /** Call this when the game has drawn into a texture. */
  drawnInto(source: TextureSource): void {
    const image = this.#images.get(source);
    this.#drawn.add(source);
    if (image) Object.assign(image, { isDrawn: true, version: image.version + 1 });
  }
}

/** Whether a texture shows anything. */
export const isUsable = (texture: Texture | null | undefined): texture is Texture =>
  Boolean(texture?.source && !texture.destroyed && texture.source.label !== "EMPTY");
