import type { LookValues } from "../../../../shared/world/looks.ts";
import { FLAT_LOOK_KIND } from "../../../../shared/world/paint.ts";
import type { ArtQueue, ArtSource } from "../art/art-queue.ts";
import type { RawArt, Sliced } from "../art/raw-art.ts";
import type { LiveLook, LiveLooks } from "../live-looks.ts";
import type { Box, FlatImage, FlatPicture, FlatShape } from "./flat-types.ts";
import { boxAround, standInFor, writePiece } from "./pieces.ts";
import { CHARS_PER_BYTE } from "./rationed-changes.ts";

/** Three.js's numbers for these wrapping and filter modes. */
const [REPEAT, NEAREST, LINEAR, LINEAR_MIPMAPS] = [1000, 1003, 1006, 1008];
/** A look whose JSON is longer than this is not kept for reuse once no body has it. */
const MAX_SPARE_CHARS = 600;

function samplingOf({ width, height, nearest, repeats, mipmaps, isPremultiplied }: FlatImage): LookValues {
  const filter = nearest ? NEAREST : LINEAR;
  return {
    size: [width || 1, height || 1],
    flipY: false,
    premultiplyAlpha: !isPremultiplied,
    generateMipmaps: Boolean(mipmaps),
    magFilter: filter,
    minFilter: mipmaps ? LINEAR_MIPMAPS : filter,
    ...(repeats && { wrapS: REPEAT, wrapT: REPEAT }),
  };
}

function* copyPixels(image: FlatImage, passing: boolean): Sliced<RawArt[]> {
  const given = image.pixels();
  // A canvas is copied in this very turn, since the game may draw on it again.
  const pixels = (given instanceof Promise ? yield given : given) as ImageBitmapSource | undefined;
  if (!pixels) return [];
  const copying = createImageBitmap(pixels, { premultiplyAlpha: "none", colorSpaceConversion: "none" });
  return [
    {
      type: "bitmap",
      bitmap: (yield copying) as ImageBitmap,
      exact: Boolean(image.nearest || image.isPremultiplied),
      passing,
    },
  ];
}

// biome-ignore lint/correctness/useYield: it has nothing to wait for
function* copyFile(url: string, exact = false): Sliced<RawArt[]> {
  return [{ type: "file", url, exact }];
}

function sourceOf(image: FlatImage): ArtSource {
  const { name, url, periodMs, nearest } = image;
  const copy = (passing: boolean): Sliced<RawArt[]> => copyPixels(image, passing);
  return {
    what: `The image "${name}"`,
    periodMs,
    ...(url ? { copy: () => copyFile(url, nearest), otherwise: copy } : { copy }),
  };
}

/** The image of one body's picture, which is taken again when it has changed. */
export class PictureImage implements FlatImage {
  readonly width = 1;
  readonly height = 1;
  version = 0;
  latest: FlatPicture;
  /** The body shows something else now, so the game may have destroyed the object that was pictured. */
  isGone = false;
  /** The box of the picture that was taken last. */
  takenBox?: Box;

  constructor(first: FlatPicture) {
    this.latest = first;
  }

  get name(): string {
    return this.latest.kind;
  }

  get nearest(): boolean | undefined {
    return this.latest.nearest;
  }

  get periodMs(): number | undefined {
    return this.latest.periodMs;
  }

  pixels(): ReturnType<FlatImage["pixels"]> {
    const keep = (taken: Awaited<ReturnType<FlatPicture["take"]>>): ImageBitmapSource | undefined => {
      if (taken) this.takenBox = taken.box;
      return taken?.pixels;
    };
    const taken = this.isGone ? undefined : this.latest.take();
    return taken instanceof Promise ? taken.then(keep) : keep(taken);
  }
}

/** Turns shapes and pictures into looks. Equal shapes are one look, whichever objects they came from. */
export class FlatLooks {
  /** About how many bytes the shapes so far have cost. */
  bytes = 0;
  readonly live: LiveLooks;
  readonly #art?: ArtQueue;
  readonly #known = new WeakMap<FlatShape, { look: LiveLook; reach: number }>();

  constructor(live: LiveLooks, art: ArtQueue | undefined) {
    this.live = live;
    this.#art = art;
  }

  /** `reach` is how far the shape extends from its origin. With `isPassing`, a large look is not kept for reuse. */
  ofShape(shape: FlatShape, isPassing: boolean): { look: LiveLook; reach: number } {
    const known = this.#known.get(shape);
    if (known && this.live.has(known.look)) return known;
    const { kind, approximates, colorMatrix } = shape;
    const box = boxAround(shape.pieces);
    const given = this.#art || shape.pieces.length === 0 ? shape.pieces : [standInFor(box)];
    const textures = given.map(({ image }) => image && this.#textureOf(image));
    const pieces = given.map((piece, i) => ({ texture: textures[i]?.name, ...writePiece(piece) }));
    const key = JSON.stringify([kind, pieces, approximates, colorMatrix]);
    const look = this.live.of(key, () => {
      this.bytes += key.length / CHARS_PER_BYTE;
      return {
        kind: FLAT_LOOK_KIND,
        isFixed: true,
        isFleeting: isPassing && key.length > MAX_SPARE_CHARS,
        describe(use) {
          for (const texture of textures) if (texture) use(texture);
          return { type: "flat", kind, pieces, approximates, colorMatrix };
        },
      };
    });
    const made = { look, reach: Math.max(-box.x, -box.y, box.x + box.width, box.y + box.height) };
    this.#known.set(shape, made);
    return made;
  }

  /** Call it again whenever the picture has changed. */
  ofPicture(image: PictureImage): LiveLook {
    if (!this.#art) return this.ofShape({ ...image.latest, pieces: [standInFor(image.latest.box)] }, true).look;
    const texture = this.#textureOf(image);
    this.live.refresh(image);
    const art = this.#art.known(image);
    let shown: { files: unknown; box?: Box } = { files: undefined };
    art?.shownBy.add(texture);
    return this.live.of(texture, () => ({
      kind: FLAT_LOOK_KIND,
      describe(use) {
        // Use the box of the picture that was sent, or an old text would be stretched to a new one's width.
        if (art?.files !== shown.files) shown = { files: art?.files, box: image.takenBox };
        const { kind, approximates, box } = image.latest;
        const piece = writePiece({ image, quads: [{ box: shown.box ?? box }] });
        return { type: "flat", kind, approximates, pieces: [{ texture: use(texture), ...piece }] };
      },
    }));
  }

  #textureOf(image: FlatImage): LiveLook {
    return this.live.of(image, () => ({
      kind: "Texture",
      glance: () => image.version,
      describe: () => {
        const art = this.#art?.of(image, image.version, image, sourceOf(image));
        return { type: "texture", assets: art?.files?.map(({ name }) => name), values: samplingOf(image) };
      },
    }));
  }
}
