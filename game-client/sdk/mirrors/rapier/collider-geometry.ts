import { colliderMesh, convexCore, pointsOf } from "./collider-mesh.ts";
import { convexOutline, type Point } from "./convex.ts";
import type { Geometry } from "./mirrored-scene.ts";
import { type RapierShape, type RapierVector, ShapeType } from "./rapier-types.ts";

/** About how many numbers describe a curved outline, and a half-space's grid. */
const [CURVE, GRID] = [50, 1000];

/** Estimates how many numbers describe a shape, without building it. */
export function weightOf(shape: RapierShape, is3d: boolean): number {
  const { shapes, vertices, indices, heights, data, normal, borderRadius } = shape;
  if (shapes) return shapes.reduce((sum, part) => sum + weightOf(part, is3d) + 2 * CURVE, 0);
  if (heights) return heights.length * (is3d ? 9 : 2);
  if (data) return data.length * (is3d ? 36 : 9);
  if (normal) return is3d ? GRID : CURVE;
  return (vertices?.length ?? 0) + (indices?.length ?? 0) + (borderRadius ? CURVE : 0);
}

/** False for lines that are not one chain, which a `scene` cannot hold, and for solids that are slow to build. */
export function isPlain({ type, shapes, vertices, indices, borderRadius }: RapierShape, is3d: boolean): boolean {
  if (type === ShapeType.polyline) return !indices?.some((index, i) => index !== (i + 1) >> 1);
  return !(is3d && (borderRadius || shapes || (vertices && !indices)));
}

/** Converts a shape to the simplest form that a `scene` has. This is not sliced, so it must be plain and light. */
export function colliderGeometry(shape: RapierShape, is3d: boolean): Geometry {
  const { type, radius, halfHeight = 0, halfExtents: half, borderRadius } = shape;
  if (half && !borderRadius) return { type: "box", size: { x: 2 * half.x, y: 2 * half.y, z: half.z && 2 * half.z } };
  if (radius !== undefined && !borderRadius) {
    if (type === ShapeType.ball) return { type: "sphere", radius };
    if (type === ShapeType.capsule) return { type: "capsule", radius, height: 2 * (halfHeight + radius) };
    return { type: type === ShapeType.cone ? "cone" : "cylinder", radius, height: 2 * halfHeight };
  }
  const toVector = ([x, y, z]: Point): RapierVector => (is3d ? { x, y, z } : { x, y });
  const core = is3d ? undefined : convexCore(shape, false);
  if (core) return { type: "polygon", points: convexOutline(...core).map(toVector) };

  const building = colliderMesh(shape, is3d);
  let built = building.next();
  while (!built.done) built = building.next();
  const { vertices, indices, corners } = built.value;
  if (corners === 3) return { type: "triangles", vertices: [...vertices], indices: [...indices] };
  return { type: "polyline", points: pointsOf(vertices.subarray(0, 3 * (indices.length / 2 + 1))).map(toVector) };
}
