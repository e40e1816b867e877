import type { Sliced } from "../art/raw-art.ts";

export type Point = readonly [x: number, y: number, z: number];

/** Three numbers for each vertex, and `corners` indices for each triangle or line. */
export interface Mesh {
  vertices: Float32Array;
  indices: Uint32Array;
  corners: 2 | 3;
}

interface Face {
  corners: readonly [Point, Point, Point];
  normal: Point;
}

/** A circle is drawn with this many sides, which stray from it by 2% of the radius. */
const SIDES = 16;

export const plus = (a: Point, b: Point, times = 1): Point => [
  a[0] + b[0] * times,
  a[1] + b[1] * times,
  a[2] + b[2] * times,
];
export const cross = ([a, b, c]: Point, [x, y, z]: Point): Point => [b * z - c * y, c * x - a * z, a * y - b * x];
export const unit = (a: Point): Point => plus([0, 0, 0], a, 1 / (Math.hypot(...a) || 1));
const dot = (a: Point, b: Point): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** The points of a circle around the Y axis. */
export const ring = (radius: number, y: number): Point[] =>
  Array.from({ length: SIDES }, (_, i) => {
    const angle = (2 * Math.PI * i) / SIDES;
    return [radius * Math.cos(angle), y, radius * Math.sin(angle)];
  });

const CIRCLE = ring(1, 0).map(([x, , y]): Point => [x, y, 0]);
const SPHERE: Point[] = [[0, 1, 0], [0, -1, 0], ...CIRCLE.flatMap(([x, y]) => (x > 0.01 ? ring(x, y) : []))];

function faceOf(...corners: [Point, Point, Point]): Face {
  const [a, b, c] = corners;
  return { corners, normal: unit(cross(plus(b, a, -1), plus(c, a, -1))) };
}

const heightOver = ({ corners, normal }: Face, point: Point): number => dot(normal, point) - dot(normal, corners[0]);
const farthest = (points: Point[], distance: (point: Point) => number): Point =>
  points.reduce((best, point) => (distance(point) > distance(best) ? point : best));
const toleranceOf = (points: Point[]): number => 1e-7 * Math.hypot(...farthest(points, (point) => dot(point, point)));

/** The convex hull. Each point in turn replaces the faces that it sees with a fan from their rim. */
function* facesAround(points: Point[]): Sliced<Face[]> {
  const a = farthest(points, (point) => dot(point, point));
  const b = farthest(points, (point) => Math.hypot(...plus(point, a, -1)));
  const c = farthest(points, (point) => Math.hypot(...cross(plus(point, a, -1), plus(b, a, -1))));
  const [base, tolerance] = [faceOf(a, b, c), toleranceOf(points)];
  let faces = [base, faceOf(a, c, b)];
  for (const point of [farthest(points, (each) => Math.abs(heightOver(base, each))), ...points]) {
    const seen = new Set(faces.filter((face) => heightOver(face, point) > tolerance));
    const edges = [...seen].flatMap(({ corners: [p, q, r] }): [Point, Point][] => [
      [p, q],
      [q, r],
      [r, p],
    ]);
    const rim = edges.filter(([from, to]) => !edges.some(([p, q]) => p === to && q === from));
    faces = [...faces.filter((face) => !seen.has(face)), ...rim.map(([from, to]) => faceOf(from, to, point))];
    yield;
  }
  return faces;
}

/** For each direction, the points of `core` that lie farthest that way, moved further that way by the radius. */
function* grown(core: Point[], radius: number, directions: Point[]): Sliced<Point[]> {
  const [points, tolerance] = [[] as Point[], toleranceOf(core)];
  for (const direction of directions) {
    const reach = dot(
      direction,
      farthest(core, (point) => dot(point, direction)),
    );
    for (const point of core)
      if (dot(point, direction) >= reach - tolerance) points.push(plus(point, direction, radius));
    yield;
  }
  return points;
}

/** The surface at `radius` around the convex hull of some points. Its flat sides are exact. */
export function* convexSurface(core: Point[], radius: number): Sliced<Mesh> {
  let faces = yield* facesAround(core);
  if (radius > 0) {
    // One or two points have no sides, and so no normals.
    const normals = core.length > 2 ? faces.map(({ normal }) => normal) : [];
    faces = yield* facesAround(yield* grown(core, radius, [...SPHERE, ...normals]));
  }
  const corners = faces.flatMap((face) => face.corners);
  const numbers = new Map([...new Set(corners)].map((point, i) => [point, i]));
  const indices = Uint32Array.from(corners, (point) => numbers.get(point) ?? 0);
  return { vertices: new Float32Array([...numbers.keys()].flat()), indices, corners: 3 };
}

/** The outline at `radius` around a 2D convex hull, counter-clockwise: the lower chain, and then the upper one. */
export function convexOutline(core: Point[], radius: number): Point[] {
  const points = core.flatMap((point) => (radius > 0 ? CIRCLE.map((way) => plus(point, way, radius)) : [point]));
  points.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  return [points, [...points].reverse()].flatMap((sorted) => {
    const chain: Point[] = [];
    const turnsLeft = (next: Point, last = chain.at(-1), before = chain.at(-2)): boolean =>
      !last || !before || cross(plus(last, before, -1), plus(next, last, -1))[2] > 0;
    for (const point of sorted) {
      while (!turnsLeft(point)) chain.pop();
      chain.push(point);
    }
    return chain.slice(0, -1);
  });
}
