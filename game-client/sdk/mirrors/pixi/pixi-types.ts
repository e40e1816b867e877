// The few types of PixiJS that the SDK's own types need. They are declared here, so that it is not a dependency.
import type { FlatMirrorOptions } from "../flat/flat-types.ts";

/** An `Application`, also before its `init()`, or the renderer of a game that has none. */
export type PixiApplication = { readonly stage: PixiObject } | { readonly runners: object };

/** A `Container`. */
export interface PixiObject {
  readonly uid: number;
  readonly label: string;
  readonly visible: boolean;
  readonly children: readonly PixiObject[];
}

/** The options of `twin.mirrorPixi`. */
export interface PixiMirrorOptions extends FlatMirrorOptions<PixiObject> {
  /** The container that the game moves in place of a camera. Physics bodies and debug drawing are then in its space. */
  world?: PixiObject;
}
