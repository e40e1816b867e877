import type { FlatNode } from "../flat/flat-node.ts";
import type { FlatWorld } from "../flat/flat-world.ts";
import type { Images } from "./images.ts";

/** What the drawers share while they read one game. */
export interface Context {
  world: FlatWorld;
  images: Images;
  /** False for the Canvas renderer, which has no tints but more blend modes. */
  isWebGl: boolean;
  isPhaser4: boolean;
  /** In Phaser 3.85 to 3.90, a camera that rounds pixels first rounds each sprite's position down. */
  floorsPlaces: boolean;
  /** The scene's ambient light, or 0 if its lights are off. */
  ambient: number;
}

/** Describes how one kind of game object looks. The node that it is given is already placed. */
export type Drawer<Drawn> = (node: FlatNode, object: Drawn, context: Context) => void;
