import { RepeatWrapping, type Texture } from "three";
import { type LookOf, type Piece, STAMP_LENGTH } from "../../../shared/world/looks.ts";
import { CORNER_STEPS_PER_PIXEL, OPAQUE_WHITE, Turn } from "../../../shared/world/paint.ts";
import { numbersIn } from "../art/apply-values.ts";
import type { Art } from "../art/art.ts";
import { textureOf } from "../art/textures.ts";
import type { Part } from "../world/part.ts";
import { standIn } from "../world/stand-in.ts";
import { type Affine, after, type Bounds, inverse, NO_BOUNDS, pointBy } from "./affine.ts";

/** The colour of a piece whose image has not loaded. */
const STAND_IN_COLOR = 0x289aa3b5;
// biome-ignore format: a list
const CORNERS = [[0, 0], [1, 0], [1, 1], [0, 1]] as const;

/** Triangles of one texture. */
export interface Patch {
  texture?: Texture;
  xy: number[];
  uv: number[];
  /** 0xAARRGGBB for each corner. */
  colors: number[];
  indices: number[];
  /**
   * For a repeating texture. `toTiles` maps corners to `uv` in tiles. `frame` is the part that repeats, if not all
   * does.
   */
  tiling?: { toTiles: Affine; frame?: Bounds };
}

/** A flat look, ready to draw. */
export interface Figure {
  patches: Patch[];
  bounds: Bounds;
  colorMatrix?: number[];
  /** Its box, for the guides. */
  parts: Part[];
}

/** The map from fractions of a quad to fractions of its frame, for the bits of `Turn`. */
function turned(turn: number): Affine {
  const [x, y] = [turn & Turn.flipX ? -1 : 1, turn & Turn.flipY ? -1 : 1];
  return after([x, 0, 0, y, x < 0 ? 1 : 0, y < 0 ? 1 : 0], turn & Turn.swap ? [0, 1, 1, 0, 0, 0] : [1, 0, 0, 1, 0, 0]);
}

function addStamps(patch: Patch, { stamps = [], places, tile }: Piece, across: number, down: number): void {
  const count = Math.floor(places ? places.length / 3 : stamps.length / STAMP_LENGTH);
  for (let i = 0, dx = 0, dy = 0; i < count; i++) {
    const at = (places?.[i * 3] ?? i) * STAMP_LENGTH;
    dx += places?.[i * 3 + 1] ?? 0;
    dy += places?.[i * 3 + 2] ?? 0;
    const [x = 0, y = 0, width = 0, height = 0, u = 0, v = 0, us = 0, vs = 0, turn = 0, color = 0] = stamps.slice(
      at,
      at + STAMP_LENGTH,
    );
    const toImage = after([us / across, 0, 0, vs / down, u / across, v / down], turned(turn));
    const first = patch.colors.length;
    for (const [s, t] of CORNERS) {
      patch.xy.push(dx + x + s * width, dy + y + t * height);
      patch.uv.push(...pointBy(toImage, s, t));
      patch.colors.push(color);
    }
    patch.indices.push(first, first + 1, first + 2, first, first + 2, first + 3);
    if (!tile) continue;
    const isWhole = us === across && vs === down && patch.texture?.wrapS === RepeatWrapping;
    const frame: Bounds = [u / across, v / down, (u + us) / across, (v + vs) / down];
    patch.tiling = {
      toTiles: after(turned(turn), inverse([...tile, 0, 0] as Affine)),
      frame: isWhole ? undefined : frame,
    };
    return;
  }
}

function addTriangles(
  patch: Patch,
  { corners = [], uv = [], indices, colors = [] }: Piece,
  across: number,
  down: number,
): void {
  const count = corners.length >> 1;
  for (let i = 0, x = 0, y = 0; i < count; i++) {
    x += corners[i * 2] as number;
    y += corners[i * 2 + 1] as number;
    patch.xy.push(x / CORNER_STEPS_PER_PIXEL, y / CORNER_STEPS_PER_PIXEL);
    patch.uv.push((uv[i * 2] ?? 0) / across, (uv[i * 2 + 1] ?? 0) / down);
    patch.colors.push(colors[i] ?? colors[0] ?? OPAQUE_WHITE);
  }
  const length = count > 0 ? (indices?.length ?? count) : 0;
  for (let i = 0, index = 0; i < length - (length % 3); i++) {
    index = indices ? index + (indices[i] as number) : i;
    patch.indices.push(index >= 0 && index < count ? index : 0);
  }
}

function boundsOf(patches: Patch[]): Bounds {
  let [left, top, right, bottom] = NO_BOUNDS;
  for (const { xy } of patches) {
    for (let i = 0; i < xy.length; i += 2) {
      const [x, y] = [xy[i] as number, xy[i + 1] as number];
      [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), Math.max(bottom, y)];
    }
  }
  return left <= right ? [left, top, right, bottom] : [0, 0, 0, 0];
}

export function figureOf(art: Art, { pieces, colorMatrix }: LookOf<"flat">): Figure {
  const patches = pieces.map((piece) => {
    const patch: Patch = { texture: textureOf(art, piece.texture), xy: [], uv: [], colors: [], indices: [] };
    const [across = 1, down = 1] = numbersIn(art.look(piece.texture, "texture")?.values, "size") ?? [];
    (piece.stamps ? addStamps : addTriangles)(patch, piece, across, down);
    if (piece.texture && !patch.texture) patch.colors.fill(STAND_IN_COLOR);
    return patch;
  });
  const bounds = boundsOf(patches);
  const [left, top, right, bottom] = bounds;
  return {
    patches,
    bounds,
    colorMatrix,
    parts: patches.length === 0 ? [] : [{ ...standIn([left, top, 0, right, bottom, 0]), tint: undefined }],
  };
}

/** The unit square, in white or with a texture. */
export function squareOf(texture?: Texture): Figure {
  const patch: Patch = { texture, xy: [], uv: [], colors: [], indices: [] };
  addStamps(patch, { stamps: [0, 0, 1, 1, 0, 0, 1, 1, 0, OPAQUE_WHITE] }, 1, 1);
  return { patches: [patch], bounds: [0, 0, 1, 1], parts: [] };
}
