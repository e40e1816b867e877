import type { BufferAttribute, BufferGeometry, Color, Material, Matrix4 } from "three";
import type { BodyId } from "../../../shared/kinds/physics.ts";
import type { LookOf, LookValues } from "../../../shared/world/looks.ts";

export type Draw = LookOf<"mesh">["draw"];

/** One piece of a shape, ready to draw. Every kind of shape becomes these, and one drawer draws them all. */
export interface Part {
  /** `strokes` are pairs of vertices that are drawn as wide lines, all in one call. */
  draw: Draw | "strokes";
  geometry: BufferGeometry;
  material: Material | Material[];
  /** From the geometry's space to the body's. */
  local?: Matrix4;
  /** Multiplied with the material's colour. A body's own colour replaces it. */
  tint?: Color;
  /** Parts with one key are drawn in one call once `batchFrom` of them are shown. They may differ in colour. */
  batchKey?: string;
  batchFrom?: number;
  /** Its strokes are thin, and show through all else. */
  isWire?: boolean;
  /** True if mirroring does not change its shape. */
  isSymmetric?: boolean;
  /** It is a picture or a model, which a world with a flipped axis must not mirror. */
  isArt?: boolean;
  /** A mesh look's values: shadows, order, layers, and a sprite's centre. */
  values?: LookValues;
  /** The first vertex or index to draw, and how many. */
  range?: readonly number[];
  skin?: { bones: readonly BodyId[]; inverses: Matrix4[]; bind: Matrix4 };
  copies?: { matrices: BufferAttribute; colors?: BufferAttribute };
}
