// Art as it is copied from the game, and as it is encoded. All of it can be cloned or transferred.

export type NumberArray =
  | Float32Array
  | Float64Array
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array;

/** `count` items of `itemSize` numbers. They may lie `stride` numbers apart, from `offset` on. */
export interface RawArray {
  array: NumberArray;
  itemSize: number;
  count: number;
  normalized?: boolean;
  stride?: number;
  offset?: number;
}

/** Becomes a .glb: a mesh if it has a `position`, and otherwise only named accessors. */
export interface RawArrays {
  type: "arrays";
  arrays: Record<string, RawArray>;
  index?: RawArray;
  /** If true, the index lists pairs for lines instead of triangles. */
  lines?: boolean;
  /** Each morph target's arrays. */
  targets?: Record<string, RawArray>[];
  extras?: Record<string, unknown>;
}

export type RawArt =
  | RawArrays
  /** An image file that the game has loaded, which is likely to be in the browser's cache. */
  | { type: "file"; url: string; exact: boolean }
  /** `exact` keeps every pixel as it is, for pixel art and data. */
  | { type: "bitmap"; bitmap: ImageBitmap; exact: boolean; passing: boolean }
  /** RGBA from the GPU, the bottom row first. Floats are HDR values, which may exceed 1. */
  | { type: "pixels"; pixels: Uint8Array | Float32Array; width: number; height: number };

export interface EncodedArt {
  /** The SHA-256 of the bytes. */
  name: string;
  bytes: Uint8Array<ArrayBuffer>;
  /** For an HDR image: the brightness that a byte of 255 stands for. */
  peak?: number;
}

export interface ArtEncoder {
  /** The art's buffers are transferred, so the caller must not use them again. */
  encode(raw: RawArt): Promise<EncodedArt>;
  close(): void;
}

const CHUNK_BYTES = 256 * 1024;

/** Work on the game's thread that can pause at each `yield`. If it yields a promise, it resumes with its value. */
export type Sliced<Result> = Generator<Promise<unknown> | undefined, Result, unknown>;

export function* copyArray<Numbers extends NumberArray>(source: Numbers, length = source.length): Sliced<Numbers> {
  const copy = new (source.constructor as new (length: number) => Numbers)(length);
  const chunk = CHUNK_BYTES / source.BYTES_PER_ELEMENT;
  for (let at = 0; at < length; at += chunk) {
    copy.set(source.subarray(at, Math.min(length, at + chunk)), at);
    yield;
  }
  return copy;
}
