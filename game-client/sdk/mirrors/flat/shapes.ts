import { Turn } from "../../../../shared/world/paint.ts";
import type { Box, FlatQuad } from "./flat-types.ts";

type FramedQuad = FlatQuad & { frame: Box };

/** The region of an image that a part of a quad shows. `part` is in fractions of the quad. */
function partOfFrame(frame: Box, turn: number, part: Box): Box {
  const { x, y, width, height } =
    turn & Turn.swap ? { x: part.y, y: part.x, width: part.height, height: part.width } : part;
  return {
    x: frame.x + (turn & Turn.flipX ? 1 - x - width : x) * frame.width,
    y: frame.y + (turn & Turn.flipY ? 1 - y - height : y) * frame.height,
    width: width * frame.width,
    height: height * frame.height,
  };
}

interface NineSlice extends FramedQuad {
  /** The frame's own size, upright, in the game's pixels. */
  size: { width: number; height: number };
  borders: { left: number; top: number; right: number; bottom: number };
  /** The scale at which the borders are drawn. */
  scale?: number;
}

/** A frame whose corners keep their size while the rest is stretched across a box. */
export function nineSlice({ box, frame, turn = 0, argb, size, borders, scale = 1 }: NineSlice): FlatQuad[] {
  const thirds = (first: number, last: number, own: number, whole: number) =>
    [
      [0, first / own, 0, first * scale],
      [first / own, 1 - (first + last) / own, first * scale, whole - (first + last) * scale],
      [1 - last / own, last / own, whole - last * scale, last * scale],
    ].filter(([, , , length]) => length) as [share: number, shares: number, start: number, length: number][];
  return thirds(borders.top, borders.bottom, size.height, box.height).flatMap(([v, vs, y, height]) =>
    thirds(borders.left, borders.right, size.width, box.width).map(([u, us, x, width]) => ({
      box: { x: box.x + x, y: box.y + y, width, height },
      frame: partOfFrame(frame, turn, { x: u, y: v, width: us, height: vs }),
      turn,
      argb,
    })),
  );
}
