import type { Piece } from "../../../../shared/world/looks.ts";
import { CORNER_STEPS_PER_PIXEL, OPAQUE_WHITE } from "../../../../shared/world/paint.ts";
import type { Box, FlatImage, FlatPiece, FlatQuad, FlatTriangles } from "./flat-types.ts";

/** From this many quads on, those that look alike share one stamp. */
const MANY_QUADS = 12;
const NO_FRAME: Box = { x: 0, y: 0, width: 0, height: 0 };
const STAND_IN_COLOR = 0x609aa3b5;

const round = (value: number): number => (Number.isFinite(value) ? Math.round(value * 1000) / 1000 : 0);

function stampOf({ box, frame, turn = 0, argb = OPAQUE_WHITE }: FlatQuad, image: FlatImage | undefined): number[] {
  const { x, y, width, height } =
    frame ?? (image ? { x: 0, y: 0, width: image.width, height: image.height } : NO_FRAME);
  return [box.x, box.y, box.width, box.height, x, y, width, height, turn, argb >>> 0].map(round);
}

function stampsOf(quads: FlatQuad[], image: FlatImage | undefined): Piece {
  if (quads.length < MANY_QUADS) return { stamps: quads.flatMap((quad) => stampOf(quad, image)) };
  const indexes = new Map<string, number>();
  const [stamps, places]: [number[], number[]] = [[], []];
  let [lastX, lastY] = [0, 0];
  for (const quad of quads) {
    const [x = 0, y = 0, ...rest] = stampOf(quad, image);
    const key = rest.join();
    if (!indexes.has(key)) stamps.push(0, 0, ...rest);
    const index = indexes.get(key) ?? indexes.size;
    indexes.set(key, index);
    places.push(index, round(x - lastX), round(y - lastY));
    [lastX, lastY] = [x, y];
  }
  return { stamps, places };
}

/** Rounds the values to integers, and subtracts from each the one `stride` places before it. */
function deltasOf(values: ArrayLike<number>, scale: number, stride: number): number[] {
  const whole = (value = 0): number => (Math.abs(value) < 1e12 ? Math.round(value * scale) : 0);
  return Array.from(values, (value, i) => whole(value) - (i < stride ? 0 : whole(values[i - stride])));
}

const trianglesOf = ({ xy, uv, indices, argb }: FlatTriangles): Piece => ({
  corners: deltasOf(xy, CORNER_STEPS_PER_PIXEL, 2),
  uv: uv && Array.from(uv, (value) => Math.round(value * 100) / 100 || 0),
  indices: indices && deltasOf(indices, 1, 1),
  colors: argb === undefined ? undefined : Array.from(typeof argb === "number" ? [argb] : argb, (one) => one >>> 0),
});

/** Converts a piece to the form that a look holds. The caller adds its texture. */
export function writePiece(piece: FlatPiece): Piece {
  if ("quads" in piece) return stampsOf(piece.quads, piece.image);
  if ("xy" in piece) return trianglesOf(piece);
  return { stamps: stampOf(piece.tiling, piece.image), tile: piece.tiling.tile.map(round) };
}

export function boxAround(pieces: FlatPiece[]): Box {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  const add = (x: number, y: number): void => {
    [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), Math.max(bottom, y)];
  };
  for (const piece of pieces) {
    if ("xy" in piece) for (let i = 1; i < piece.xy.length; i += 2) add(piece.xy[i - 1] ?? 0, piece.xy[i] ?? 0);
    else
      for (const { box } of "quads" in piece ? piece.quads : [piece.tiling]) {
        add(box.x, box.y);
        add(box.x + box.width, box.y + box.height);
      }
  }
  return left <= right ? { x: left, y: top, width: right - left, height: bottom - top } : NO_FRAME;
}

/** The grey box that is shown for a game that sends no art. */
export const standInFor = (box: Box): FlatPiece => ({ quads: [{ box, argb: STAND_IN_COLOR }] });
