import { copyArray, type Sliced } from "../art/raw-art.ts";
import { convexOutline, convexSurface, cross, type Mesh, type Point, plus, ring } from "./convex.ts";
import { BATCH, chainOf, halfSpace, terrain, voxelSurface } from "./grids.ts";
import { type RapierRotation, type RapierShape, type RapierVector, ShapeType } from "./rapier-types.ts";

/** A mesh holds either triangles or lines, so a segment in a compound shape becomes a solid of this radius. */
const THREAD_RADIUS = 0.002;

const pointOf = ({ x, y, z = 0 }: RapierVector): Point => [x, y, z];

export function pointsOf(numbers: ArrayLike<number>, dimensions = 3): Point[] {
  return Array.from({ length: numbers.length / dimensions }, (_, i) => {
    const at = i * dimensions;
    return [numbers[at] ?? 0, numbers[at + 1] ?? 0, dimensions === 3 ? (numbers[at + 2] ?? 0) : 0];
  });
}

/** Describes a convex shape as the hull of some points, grown by a radius. Undefined for other shapes. */
export function convexCore(shape: RapierShape, is3d: boolean): [points: Point[], radius: number] | undefined {
  const { type, radius, halfHeight = 0, halfExtents, borderRadius = 0, a, b, c, vertices } = shape;
  if (halfExtents) {
    const [x, y, z] = pointOf(halfExtents);
    const corner = (_: unknown, i: number): Point => [i & 1 ? x : -x, i & 2 ? y : -y, i & 4 ? z : -z];
    return [Array.from({ length: is3d ? 8 : 4 }, corner), borderRadius];
  }
  if (radius !== undefined) {
    const [top, bottom] = [halfHeight, -halfHeight].map((y): Point => [0, y, 0]) as [Point, Point];
    if (type === ShapeType.ball || type === ShapeType.capsule) return [[top, bottom], radius];
    const isCone = type === ShapeType.cone || type === ShapeType.roundCone;
    return [[...ring(radius, -halfHeight), ...(isCone ? [top] : ring(radius, halfHeight))], borderRadius];
  }
  if (a && b && c) return [[a, b, c].map(pointOf), borderRadius];
  if (a && b && borderRadius) return [[a, b].map(pointOf), borderRadius];
  if (!vertices || type === ShapeType.polyline || type === ShapeType.triMesh) return undefined;
  return [pointsOf(vertices, is3d ? 3 : 2), borderRadius];
}

function fanOf(outline: Point[]): Mesh {
  const indices = new Uint32Array(outline.slice(2).flatMap((_, i) => [0, i + 1, i + 2]));
  return { vertices: new Float32Array(outline.flat()), indices, corners: 3 };
}

function* in3d(flat: Float32Array): Sliced<Float32Array> {
  const vertices = new Float32Array(flat.length * 1.5);
  for (let i = 0; i < flat.length; i++) {
    vertices[i + (i >> 1)] = flat[i] as number;
    if (i % (BATCH * 16) === 0) yield;
  }
  return vertices;
}

function turn(point: Point, rotation: RapierRotation): Point {
  const { x, y, z, w } =
    typeof rotation === "number" ? { x: 0, y: 0, z: Math.sin(rotation / 2), w: Math.cos(rotation / 2) } : rotation;
  return plus(point, cross([x, y, z], plus(cross([x, y, z], point), point, w)), 2);
}

function* compound({ shapes = [], positions = [], rotations = [] }: RapierShape, is3d: boolean): Sliced<Mesh> {
  const [vertices, indices] = [[] as number[], [] as number[]];
  for (const [i, part] of shapes.entries()) {
    const mesh = yield* colliderMesh(part.a && !part.c ? { ...part, borderRadius: THREAD_RADIUS } : part, is3d);
    if (mesh.corners === 2) continue;
    const origin = pointOf(positions[i] as RapierVector);
    for (const index of mesh.indices) indices.push(vertices.length / 3 + index);
    for (const point of pointsOf(mesh.vertices)) vertices.push(...plus(origin, turn(point, rotations[i] ?? 0)));
    yield;
  }
  return { vertices: new Float32Array(vertices), indices: new Uint32Array(indices), corners: 3 };
}

/** Any shape of Rapier's as triangles or lines, in arrays of their own. A 2D shape lies at a Z of 0. */
export function* colliderMesh(shape: RapierShape, is3d: boolean): Sliced<Mesh> {
  const { type, a, b, normal, heights, scale, data, voxelSize, vertices, indices, borderRadius } = shape;
  // A hull that comes with its triangles needs no more work.
  const core = indices?.length && !borderRadius ? undefined : convexCore(shape, is3d);
  if (core) return is3d ? yield* convexSurface(...core) : fanOf(convexOutline(...core));
  if (shape.shapes) return yield* compound(shape, is3d);
  if (a && b) return chainOf(new Float32Array([a, b].flatMap(pointOf)));
  if (normal) return yield* halfSpace(pointOf(normal), is3d);
  if (heights && scale) return yield* terrain(heights, scale, shape.nrows);
  if (data && voxelSize) return yield* voxelSurface(data, pointOf(voxelSize), is3d);
  if (!vertices) throw new Error(`Rapier's shape type ${type} is unknown`);
  const points = yield* is3d ? copyArray(vertices) : in3d(vertices);
  if (!indices?.length) return chainOf(points);
  return { vertices: points, indices: yield* copyArray(indices), corners: type === ShapeType.polyline ? 2 : 3 };
}
