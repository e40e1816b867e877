/** An `HTMLCanvasElement` or an `OffscreenCanvas`. It is described here, so that the SDK's types need no DOM. */
export interface GameCanvas {
  readonly width: number;
  readonly height: number;
  getContext(type: "2d"): unknown;
}

/** The options of `twin.mirrorCanvas`. */
export interface CanvasMirrorOptions {
  /** The most pictures a second; 10 by default. */
  fps?: number;
  /** The limit on the pictures' traffic; 100,000 by default. Past it pictures become coarser, and then fewer. */
  maxBytesPerSecond?: number;
  /** A larger canvas is scaled down until its longer side has this many pixels; 1,280 by default. */
  maxSide?: number;
}
