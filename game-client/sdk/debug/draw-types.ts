/** Any object with these fields will do, such as a vector of Three.js or Rapier. */
export interface PointInput {
  /** The X coordinate, in the world's units. */
  readonly x: number;
  /** The Y coordinate. */
  readonly y: number;
  /** The Z coordinate; 0 by default. */
  readonly z?: number;
}

/** A CSS colour, a number such as 0xff8800, or a `THREE.Color`. */
export type ColorInput = string | number | { getHex(): number };

/** The options that every shape of `twin.draw` takes. */
export interface DrawOptions {
  /** The colour to draw in. */
  readonly color?: ColorInput;
  /**
   * How long it stays, which may be `Infinity`. By default until the game's next frame of drawing, or half a second.
   */
  readonly lifetimeMs?: number;
}

/** The options of `twin.draw.ray`. */
export interface RayOptions extends DrawOptions {
  /** How long the ray is drawn. By default it is as long as `direction`. */
  readonly length?: number;
}

/** The options of `twin.draw.box`. */
export interface BoxOptions extends DrawOptions {
  /** The rotation of a 2D box about Z, in radians. */
  readonly angle?: number;
  /** The rotation of a 3D box, as a quaternion. If it is given, `angle` is ignored. */
  readonly rotation?: { readonly x: number; readonly y: number; readonly z: number; readonly w: number };
}

/**
 * Debug drawing in world space. It shows in the twin, and never in the game. In place of the options you can pass just
 * a colour.
 */
export interface DebugDrawing {
  /** Draws a line between two points. */
  line(from: PointInput, to: PointInput, options?: DrawOptions | ColorInput): void;
  /** Draws a ray that starts at `from` and points along `direction`. */
  ray(from: PointInput, direction: PointInput, options?: RayOptions | ColorInput): void;
  /** Draws a box. `position` is its centre, and `size` its full width, height and depth. */
  box(position: PointInput, size: PointInput, options?: BoxOptions | ColorInput): void;
  /** Draws a sphere around `position`. */
  sphere(position: PointInput, radius: number, options?: DrawOptions | ColorInput): void;
  /** Draws a text at `position`. */
  text(position: PointInput, text: string | number, options?: DrawOptions | ColorInput): void;
  /** Removes everything drawn so far, whatever its lifetime. */
  clear(): void;
}
