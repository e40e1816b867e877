import { Matrix4 } from "three";

/** x' = ax + cy + tx and y' = bx + dy + ty. */
export type Affine = [a: number, b: number, c: number, d: number, tx: number, ty: number];
export type Bounds = [left: number, top: number, right: number, bottom: number];

export const IDENTITY: Affine = [1, 0, 0, 1, 0, 0];

/** The map that applies `n` first, and then `m`. */
export const after = (m: Affine, n: Affine): Affine => [
  m[0] * n[0] + m[2] * n[1],
  m[1] * n[0] + m[3] * n[1],
  m[0] * n[2] + m[2] * n[3],
  m[1] * n[2] + m[3] * n[3],
  m[0] * n[4] + m[2] * n[5] + m[4],
  m[1] * n[4] + m[3] * n[5] + m[5],
];

/** A matrix that has no inverse gives the identity. */
export function inverse([a, b, c, d, x, y]: Affine): Affine {
  const area = a * d - b * c;
  return area ? [d / area, -b / area, -c / area, a / area, (c * y - d * x) / area, (b * x - a * y) / area] : IDENTITY;
}

export const pointBy = (m: Affine, x: number, y: number): [number, number] => [
  m[0] * x + m[2] * y + m[4],
  m[1] * x + m[3] * y + m[5],
];

export function boundsBy(m: Affine, bounds: Bounds): Bounds {
  const [halfX, halfY] = [(bounds[2] - bounds[0]) / 2, (bounds[3] - bounds[1]) / 2];
  const [x, y] = pointBy(m, bounds[0] + halfX, bounds[1] + halfY);
  const [dx, dy] = [Math.abs(m[0] * halfX) + Math.abs(m[2] * halfY), Math.abs(m[1] * halfX) + Math.abs(m[3] * halfY)];
  return [x - dx, y - dy, x + dx, y + dy];
}

export const common = (a: Bounds, b: Bounds): Bounds => [
  Math.max(a[0], b[0]),
  Math.max(a[1], b[1]),
  Math.min(a[2], b[2]),
  Math.min(a[3], b[3]),
];

export const around = (a: Bounds, b: Bounds): Bounds => [
  Math.min(a[0], b[0]),
  Math.min(a[1], b[1]),
  Math.max(a[2], b[2]),
  Math.max(a[3], b[3]),
];

export const NO_BOUNDS: Bounds = [Infinity, Infinity, -Infinity, -Infinity];
export const isEmpty = (bounds: Bounds): boolean => !(bounds[0] < bounds[2] && bounds[1] < bounds[3]);

/** The map from the unit square to these bounds. */
export const onto = ([left, top, right, bottom]: Bounds): Affine => [right - left, 0, 0, bottom - top, left, top];

/** The 2D part of a 4 by 4 matrix. */
export const affineAt = (m: ArrayLike<number>, at: number): Affine =>
  [m[at], m[at + 1], m[at + 4], m[at + 5], m[at + 12], m[at + 13]] as Affine;

export const toMatrix4 = ([a, b, c, d, x, y]: Affine): Matrix4 =>
  new Matrix4(a, c, 0, x, b, d, 0, y, 0, 0, 1, 0, 0, 0, 0, 1);
