import type { Geometry } from "./mirrored-scene.ts";
import type { RapierVector } from "./rapier-types.ts";

/** The members of `ShapeType` that have the same number in 2D and 3D. The others are told by their fields. */
const ShapeType = { capsule: 2, polyline: 4 };
/** A larger mesh is drawn by the first of its edges. */
const MAX_EDGES = 20_000;
const HALF_SPACE_REACH = 50;

interface RapierShape {
  type: number;
  radius?: number;
  halfHeight?: number;
  halfExtents?: RapierVector;
  borderRadius?: number;
  a?: RapierVector;
  b?: RapierVector;
  c?: RapierVector;
  normal?: RapierVector;
  vertices?: ArrayLike<number>;
  indices?: ArrayLike<number> | null;
  heights?: ArrayLike<number>;
  scale?: RapierVector;
  nrows?: number;
}

const outline = (points: RapierVector[]): Geometry => ({ type: "polyline", points });

/** Balls, cuboids and capsules as they are, cylinders and cones as boxes, the rest as wire. Absent if it has no form. */
export function rapierGeometry(shape: RapierShape, is3d: boolean): Geometry | undefined {
  const { radius, halfHeight, halfExtents: half, borderRadius = 0, a, b, c, normal, vertices, heights, scale } = shape;
  const full = (halfSide: number): number => 2 * (halfSide + borderRadius);
  if (half) return { type: "box", size: { x: full(half.x), y: full(half.y), z: half.z && full(half.z) } };
  if (radius !== undefined) {
    if (halfHeight === undefined) return { type: "sphere", radius };
    if (shape.type === ShapeType.capsule) return { type: "capsule", radius, height: 2 * (halfHeight + radius) };
    return { type: "box", size: { x: full(radius), y: full(halfHeight), z: full(radius) } };
  }
  if (a && b) return outline(c ? [a, b, c, a] : [a, b]);
  if (normal) return outline(planeOutline(normal, is3d));
  if (heights && scale) return outline(heightOutline(heights, scale, is3d ? (shape.nrows ?? 0) + 1 : 1));
  if (!vertices) return undefined;

  const dimensions = is3d ? 3 : 2;
  const pointAt = (index: number): RapierVector => {
    const at = index * dimensions;
    return { x: vertices[at] ?? 0, y: vertices[at + 1] ?? 0, z: is3d ? vertices[at + 2] : undefined };
  };
  const isPolyline = shape.type === ShapeType.polyline;
  if (shape.indices?.length) return outline(walkEdges(shape.indices, isPolyline ? 2 : 3).map(pointAt));
  const points = Array.from({ length: Math.min(MAX_EDGES, vertices.length / dimensions) }, (_, i) => pointAt(i));
  return outline(isPolyline ? points : [...points, pointAt(0)]);
}

/** One path along every edge of segments or triangles. It backtracks, so it leaves the edges only between islands. */
function walkEdges(indices: ArrayLike<number>, corners: number): number[] {
  const unwalked = new Map<number, Set<number>>();
  const join = (from: number, to: number): unknown => unwalked.set(from, (unwalked.get(from) ?? new Set()).add(to));
  for (let i = 0; i < Math.min(indices.length, MAX_EDGES * corners); i++) {
    const from = indices[i] ?? 0;
    const to = indices[i % corners === corners - 1 ? i - corners + 1 : i + 1] ?? 0;
    join(from, to);
    join(to, from);
  }
  const path: number[] = [];
  for (const [start, edges] of unwalked) {
    const stack = edges.size > 0 ? [start] : [];
    for (let here = stack.at(-1); here !== undefined; here = stack.at(-1)) {
      path.push(here);
      const [next] = unwalked.get(here) ?? [];
      if (next === undefined) stack.pop();
      else {
        unwalked.get(here)?.delete(next);
        unwalked.get(next)?.delete(here);
        stack.push(next);
      }
    }
  }
  return path;
}

/** Back and forth along the rows. The heights stand column by column, and a column runs along Z. */
function heightOutline(heights: ArrayLike<number>, scale: RapierVector, rows: number): RapierVector[] {
  const cols = heights.length / rows;
  const rowStep = Math.ceil(heights.length / MAX_EDGES);
  const points: RapierVector[] = [];
  for (let row = 0; row < rows; row += rowStep) {
    const line = Array.from({ length: cols }, (_, col) => ({
      x: (col / (cols - 1) - 0.5) * scale.x,
      y: (heights[col * rows + row] ?? 0) * scale.y,
      z: scale.z && (row / (rows - 1) - 0.5) * scale.z,
    }));
    for (const point of (row / rowStep) % 2 === 0 ? line : line.reverse()) points.push(point);
  }
  return points;
}

function planeOutline({ x, y, z = 0 }: RapierVector, is3d: boolean): RapierVector[] {
  const length = Math.hypot(x, y);
  // Two directions in the plane, at right angles.
  const u = length > 0 ? { x: -y / length, y: x / length } : { x: 1, y: 0 };
  const v = { x: -z * u.y, y: z * u.x, z: x * u.y - y * u.x };
  const at = (alongU: number, alongV: number): RapierVector => ({
    x: (u.x * alongU + v.x * alongV) * HALF_SPACE_REACH,
    y: (u.y * alongU + v.y * alongV) * HALF_SPACE_REACH,
    z: is3d ? v.z * alongV * HALF_SPACE_REACH : undefined,
  });
  return is3d ? [at(-1, -1), at(1, -1), at(1, 1), at(-1, 1), at(-1, -1)] : [at(-1, 0), at(1, 0)];
}
