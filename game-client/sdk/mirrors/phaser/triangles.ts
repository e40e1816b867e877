import earcut from "earcut";
import type { FlatPiece } from "../flat/flat-types.ts";

export type Point = [x: number, y: number];
/** One colour, or those of the top left, top right, bottom left and bottom right. */
export type Ink = [argb: number] | [number, number, number, number];

/** Fills and strokes as one list of coloured triangles, in the order of drawing. */
export class Triangles {
  /** Applies to what is added from now on. */
  transform: (point: Point) => Point = (point) => point;
  readonly #xy: number[] = [];
  readonly #argb: number[] = [];
  readonly #indices: number[] = [];

  get pieces(): FlatPiece[] {
    const [first] = this.#argb;
    if (first === undefined) return [];
    const argb = this.#argb.every((color) => color === first) ? first : this.#argb;
    return [{ xy: this.#xy, indices: this.#indices, argb }];
  }

  /** Each pair of points makes a quad with the pair before it. */
  strip(points: Point[], ink: Ink): void {
    const indices = points.slice(2).flatMap((_, i) => [i, i + 1, i + 2]);
    this.#add(points, indices, (i) => ink[i % ink.length] as number);
  }

  rectangle(x: number, y: number, width: number, height: number, ink: Ink): void {
    // The diagonal runs from the top left, as Phaser's does.
    const corners: Point[] = [
      [x, y],
      [x + width, y],
      [x, y + height],
      [x + width, y + height],
    ];
    this.#add(corners, [0, 2, 3, 0, 3, 1], (i) => ink[i % ink.length] as number);
  }

  fill(points: Point[], ink: Ink): void {
    this.#add(points, earcut(points.flat()), (i) => ink[i % Math.min(3, ink.length)] as number);
  }

  /** A corner is cut off if its mitre would be more than `miterLimit` times the width. */
  stroke(path: Point[], width: number, ink: Ink, miterLimit: number): void {
    const points = path.filter((point, i) => i === 0 || gap(point, path[i - 1] as Point) > 1e-6);
    if (points.length < 2) return;
    const isClosed = points.length > 3 && gap(points[0] as Point, points.at(-1) as Point) <= 1e-6;
    const normals = points.slice(1).map((point, i) => normalOf(points[i] as Point, point));
    const sides = points.flatMap(([x, y], i): Point[] => {
      const before = normals[i - 1] ?? (normals.at(isClosed ? -1 : 0) as Point);
      const after = normals[i] ?? (normals.at(isClosed ? 0 : -1) as Point);
      const spread = 1 + before[0] * after[0] + before[1] * after[1];
      const mitre: Point = [(before[0] + after[0]) / spread, (before[1] + after[1]) / spread];
      const cut = i === 0 ? [after] : [before, after];
      return (spread * miterLimit ** 2 >= 2 ? [mitre] : cut).flatMap(([nx, ny]): Point[] => [
        [x + (nx * width) / 2, y + (ny * width) / 2],
        [x - (nx * width) / 2, y - (ny * width) / 2],
      ]);
    });
    this.strip(sides, ink);
  }

  #add(points: Point[], indices: number[], colorAt: (i: number) => number): void {
    if (indices.length === 0) return;
    const first = this.#argb.length;
    for (const [i, point] of points.entries()) {
      this.#xy.push(...this.transform(point));
      this.#argb.push(colorAt(i));
    }
    for (const index of indices) this.#indices.push(first + index);
  }
}

const gap = (a: Point, b: Point): number => Math.hypot(a[0] - b[0], a[1] - b[1]);

export function normalOf(from: Point, to: Point): Point {
  const length = gap(from, to) || 1;
  return [(to[1] - from[1]) / length, (from[0] - to[0]) / length];
}

/** Before 4.3, Phaser bevels every corner. A curve's slight corners are mitred all the same, which saves points. */
export const miterLimitOf = (join: unknown, limit = 10): number => (join === "miter" ? limit : 1.05);
