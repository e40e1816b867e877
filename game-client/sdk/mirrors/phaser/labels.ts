import type { GameObject } from "./parts.ts";

/** Phaser names the textures of texts and of render textures by UUIDs, and its own with two underscores. */
const OWN_KEY = /^__|^[\da-f]{8}-[\da-f]{4}-/;
/** Phaser's own classes whose `type` is that of the class they extend. */
const PHYSICS_CLASS = /^(Arcade|Matter)(Image|Sprite)$/;

/** What an object without a `name` is called: by its tilemap layer, by the game's own class, or by its texture. */
export function labelOf({ constructor: { name }, type, layer, texture }: GameObject): string {
  // When minified, Phaser's classes are all named "initialize", and a game's have a letter or two.
  const isOwnClass = name.length > 2 && name !== "initialize" && name !== type && !PHYSICS_CLASS.test(name);
  const key = OWN_KEY.test(texture?.key ?? "") ? undefined : texture?.key;
  return String(layer?.name ?? (isOwnClass ? name : (key ?? type ?? "")));
}
