import type { Box, FlatImage } from "../flat/flat-types.ts";
import { drawnPixels } from "./gpu-pixels.ts";
import type { Frame, Game, Renderer, TextureSource, Uvs } from "./parts.ts";
import type { Redraws } from "./redraws.ts";

const NEAREST = 1;
/** A texture is read at most this often, because reading it blocks until the GPU is done. */
const GPU_READ_MS = 1000;
/** The methods that change a render texture's pixels, by major version. Phaser 4 queues commands until it renders. */
const DRAWING = {
  3: ["endDraw", "fill", "clear", "setSize", "resize"],
  4: ["_renderWebGL", "_renderCanvas", "setSize"],
};

const isPowerOfTwo = (side: number): boolean => (side & (side - 1)) === 0;

/** A game's textures as the twin's images. */
export class Images {
  readonly #game: Game;
  readonly renderer: Renderer;
  readonly #redraws: Redraws;
  readonly #images = new WeakMap<TextureSource, FlatImage>();

  constructor(game: Game, redraws: Redraws) {
    this.#game = game;
    this.renderer = game.renderer ?? {};
    this.#redraws = redraws;
    redraws.watchUploads(this.renderer);
  }

  of(source: TextureSource): FlatImage {
    const image = this.#images.get(source) ?? this.#describe(source);
    this.#images.set(source, image);
    return image;
  }

  /** A number that changes whenever an object redraws its own canvas, as a text does. */
  versionOf(object: { canvas: object }): number {
    if (this.renderer.gl) return this.#redraws.countOf(object.canvas);
    this.#redraws.watchCalls(object, ["updateText", "updateTexture"]);
    return this.#redraws.countOf(object);
  }

  /** Converts texture coordinates to pixels of the source. Phaser 4 counts them from the bottom. */
  pointAt({ width, height }: TextureSource, u: number, v: number): [x: number, y: number] {
    return [u * width, (this.renderer.renderNodes ? 1 - v : v) * height];
  }

  regionAt(source: TextureSource, { u0, v0, u1, v1 }: Uvs): Box {
    const [[x, y], [right, bottom]] = [this.pointAt(source, u0, v0), this.pointAt(source, u1, v1)];
    return { x, y, width: right - x, height: bottom - y };
  }

  /**
   * The pixels that Phaser draws for a frame. It does not turn a rotated frame back: WebGL mirrors it, so its width is
   * negative.
   */
  regionOf(frame: Frame): Box {
    if (this.renderer.gl) return this.regionAt(frame.source, frame);
    return { x: frame.cutX, y: frame.cutY, width: frame.cutWidth, height: frame.cutHeight };
  }

  #describe(source: TextureSource): FlatImage {
    const { renderer } = this;
    const versionOf = this.#versionsOf(source);
    const isTiling = Boolean(renderer.gl) && isPowerOfTwo(source.width) && isPowerOfTwo(source.height);
    const file = source.image?.src;
    return {
      name: source.texture.key,
      get width() {
        return source.width;
      },
      get height() {
        return source.height;
      },
      get version() {
        return versionOf();
      },
      get nearest() {
        return source.scaleMode === NEAREST;
      },
      periodMs: source.isRenderTexture || source.isGLTexture ? GPU_READ_MS : undefined,
      repeats: isTiling && !source.isRenderTexture,
      mipmaps: isTiling && this.#game.config.mipmapFilter?.includes("MIPMAP"),
      // The loader revokes a blob's address once its image has loaded.
      url: file && !source.isVideo && !file.startsWith("blob:") ? file : undefined,
      pixels() {
        // A video is never sent, since it may show a webcam or a film. A destroyed source has no texture.
        if (source.isVideo || !source.texture) return undefined;
        const isOnGpu =
          renderer.gl && (source.isRenderTexture || source.isGLTexture || ArrayBuffer.isView(source.image));
        return isOnGpu ? drawnPixels(renderer, source) : (source.image ?? undefined);
      },
    };
  }

  #versionsOf(source: TextureSource): () => number {
    const redraws = this.#redraws;
    const drawn = "snapshotArea" in source.texture ? source.texture : undefined;
    // Before 3.60, and for a shader's output, a texture does not know what draws into it. So every frame counts.
    if (!drawn && (source.isRenderTexture || source.isGLTexture)) {
      redraws.watchCalls(this.renderer, ["postRender"]);
      return () => redraws.countOf(this.renderer);
    }
    if (drawn) redraws.watchCalls(drawn, DRAWING[this.renderer.renderNodes ? 4 : 3]);
    else if (source.isCanvas && !this.renderer.gl) redraws.watchCalls(source.texture, ["update", "refresh"]);
    const counted = drawn ?? (this.renderer.gl ? source.image : source.texture);
    return () => redraws.countOf(counted);
  }
}
