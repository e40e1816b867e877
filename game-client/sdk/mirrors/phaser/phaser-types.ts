// The few types of Phaser that the SDK's own types need. They are declared here, so that it is not a dependency.
import type { FlatMirrorOptions } from "../flat/flat-types.ts";

/** A `Phaser.Game` of Phaser 3 or 4, also before it has booted. */
export interface PhaserGame {
  readonly events: object;
  readonly scene: object;
  readonly loop: object;
}

/** One of its game objects. */
export interface PhaserObject {
  readonly name: string;
  readonly type: string;
}

/** The options of `twin.mirrorPhaser`. */
export interface PhaserMirrorOptions extends FlatMirrorOptions<PhaserObject> {
  /** With false, Arcade and Matter bodies are not sent. */
  colliders?: boolean;
}
