import type { Container } from "pixi.js";
import { isStateValue } from "../../../../shared/world/state.ts";

/** The public numbers, strings and booleans that PixiJS and Spine keep on an object. */
const ENGINE_FIELDS = new Set(
  `uid label destroyed didChange didViewUpdate updateTick parentRenderGroupIndex relativeRenderGroupDepth includeInBuild
  measurable isSimple localColor localAlpha groupAlpha groupColor groupColorAlpha localBlendMode groupBlendMode
  localDisplayStatus globalDisplayStatus sortDirty sortableChildren canBundle allowChildren autoGarbageCollect renderPipeId
  batched cullable cullableChildren cursor interactiveChildren tabIndex accessible accessibleTitle accessibleHint
  accessibleType accessibleText accessibleChildren accessiblePointerEvents animationSpeed loop updateAnchor autoUpdate
  autoResize applyAnchorToTexture autoGenerateMipmaps spineAttachmentsDirty spineTexturesDirty hasNeverUpdated darkTint`.split(
    /\s+/,
  ),
);
/** Class names that make no useful label: PixiJS's own, and those that a minifier leaves. */
const UNTELLING_CLASS =
  /^(_?(Container|Sprite|Graphics|Text|BitmapText|HTMLText|TilingSprite|NineSliceSprite|Mesh)\d*|.{0,3})$/;
const DEFAULT_LABEL = /^(Sprite|Graphics|TilingSprite|NineSliceSprite|Mesh|ParticleContainer)$/;

/** The names of the fields that the game has put on an object. One that begins with an underscore is taken to be private. */
export const ownFieldsOf = (object: Container): string[] =>
  Object.keys(object).filter(
    (key) => key[0] !== "_" && !ENGINE_FIELDS.has(key) && isStateValue(Reflect.get(object, key)),
  );

/** Numbers are cut to six digits, since the rest of a timer or a speed would be most of its bytes. */
export function valuesOf(object: Container, fields: readonly string[]): object {
  const values: Record<string, unknown> = {};
  for (const field of fields) {
    const value: unknown = Reflect.get(object, field);
    values[field] = typeof value === "number" && !Number.isInteger(value) ? Number(value.toPrecision(6)) : value;
  }
  return values;
}

/** Its label, or else its class if that is the game's own. */
export function nameOf({ label, constructor: type }: Container): string {
  if (label && !DEFAULT_LABEL.test(label)) return String(label);
  return UNTELLING_CLASS.test(type.name) ? "" : type.name.replace(/^_/, "");
}
