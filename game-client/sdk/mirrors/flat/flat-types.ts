// What a 2D engine's adapter says about its game. Lengths are the game's pixels with Y down, and angles turn clockwise.

/** The options that `twin.mirrorPhaser` and `twin.mirrorPixi` share. */
export interface FlatMirrorOptions<GameObject> {
  /** Return false to leave an object and its children out. */
  filter?(object: GameObject): boolean;
  /** With false, no image and no outline leaves the device, and the twin shows boxes. */
  art?: boolean;
  /** With false no `state` is sent. A function chooses the object whose numbers, strings and booleans are sent. */
  state?: boolean | { of(object: GameObject): object | undefined }["of"];
  /** How often the game is read and sent; 30 by default. */
  updatesPerSecond?: number;
  /**
   * The limit on traffic for pictures that keep changing, and the same again for outlines; 4,096 by default. With 0,
   * only the first state of each is sent.
   */
  changingArtBytesPerSecond?: number;
}

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** x' = ax + cy + tx and y' = bx + dy + ty. */
export type Affine = readonly [a: number, b: number, c: number, d: number, tx: number, ty: number];

/** An adapter keeps one of these for each of its engine's images. The fields are read often, and may be getters. */
export interface FlatImage {
  readonly name: string;
  /** The image's size, in the same units as frames and `uv`. */
  readonly width: number;
  readonly height: number;
  /** The image is sent again when this changes. */
  readonly version: number;
  readonly nearest?: boolean;
  readonly repeats?: boolean;
  readonly mipmaps?: boolean;
  /** Its colours have been multiplied by their alpha already. */
  readonly isPremultiplied?: boolean;
  /** The least time between two samples, for an image that cannot tell when it changes. */
  readonly periodMs?: number;
  /** The address of the image's file, which is tried before `pixels`. */
  readonly url?: string;
  /** Reads the pixels. It is called between frames. */
  pixels(): Awaitable<ImageBitmapSource | undefined>;
}

type Awaitable<Value> = Value | Promise<Value>;

export interface FlatQuad {
  /** A negative width or height mirrors it. */
  box: Box;
  /** The region of the image that is shown. By default the whole image. */
  frame?: Box;
  /** The bits of `Turn`. */
  turn?: number;
  argb?: number;
}

export interface FlatTriangles {
  xy: ArrayLike<number>;
  /** In the image's units. */
  uv?: ArrayLike<number>;
  indices?: ArrayLike<number>;
  /** One colour for all corners, or one for each. */
  argb?: number | ArrayLike<number>;
}

/**
 * A frame that repeats across a box. `tile` is one tile's two side vectors. The tiling starts at the body's `shiftX`
 * and `shiftY`.
 */
export type FlatTiling = FlatQuad & { tile: readonly [number, number, number, number] };

/** Without an image it is plain colour. */
export type FlatPiece = { image?: FlatImage } & ({ quads: FlatQuad[] } | FlatTriangles | { tiling: FlatTiling });

export interface FlatShape {
  /** What the game calls such an object, for the inspector. */
  kind: string;
  pieces: FlatPiece[];
  /** Why the twin cannot draw it exactly. */
  approximates?: string;
  /** See `recolor`. */
  colorMatrix?: number[];
}

/** A picture of an object that cannot be described as quads or triangles. */
export interface FlatPicture extends Omit<FlatShape, "pieces"> {
  /** The box to use until the picture has been taken. */
  box: Box;
  nearest?: boolean;
  periodMs?: number;
  /** Takes the picture. It is called between frames, when the budget allows. */
  take(): Awaitable<{ pixels: ImageBitmapSource; box: Box } | undefined>;
}

export interface FlatCamera {
  /** The part of the screen that the camera fills. */
  viewport: Box;
  /** Maps the world to the screen, for an object with a scroll factor of 1. */
  matrix: Affine;
  scrollX: number;
  scrollY: number;
  /** The camera leaves out the bodies whose `hiddenFrom` has this bit. */
  bit?: number;
}

export interface FlatScreen {
  /** Its size in pixels may differ from the game's. */
  canvas: { width: number; height: number };
  width: number;
  height: number;
  /** 0xAARRGGBB. */
  background: number;
  /** The game smooths the edges of triangles. */
  isSmooth: boolean;
}
