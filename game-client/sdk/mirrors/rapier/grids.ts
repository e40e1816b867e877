import type { Sliced } from "../art/raw-art.ts";
import { cross, type Mesh, type Point, plus, unit } from "./convex.ts";
import type { RapierVector } from "./rapier-types.ts";

/** A half-space is endless, so a grid with sides of this many metres stands for it. */
const HALF_SPACE = { side: 100, cells: 10 };
/** How many vertices are made between two chances to pause. */
export const BATCH = 512;

export function chainOf(vertices: Float32Array): Mesh {
  const indices = new Uint32Array(Math.max(0, (2 * vertices.length) / 3 - 2));
  for (let i = 0; i < indices.length; i++) indices[i] = (i + 1) >> 1;
  return { vertices, indices, corners: 2 };
}

/** Points column by column, with each cell cut along the same diagonal as Rapier's. One row is a chain of lines. */
function* sheet(rows: number, cols: number, pointAt: (row: number, col: number) => Point): Sliced<Mesh> {
  const vertices = new Float32Array(rows * cols * 3);
  const indices = new Uint32Array((rows - 1) * (cols - 1) * 6);
  for (let i = 0, filled = 0; i < rows * cols; i++) {
    const [row, col] = [i % rows, Math.floor(i / rows)];
    vertices.set(pointAt(row, col), i * 3);
    if (row < rows - 1 && col < cols - 1)
      indices.set([i, i + 1, i + rows, i + 1, i + rows + 1, i + rows], 6 * filled++);
    if (i % BATCH === 0) yield;
  }
  return rows === 1 ? chainOf(vertices) : { vertices, indices, corners: 3 };
}

export function terrain(heights: Float32Array, { x, y, z = 0 }: RapierVector, nrows = 0): Sliced<Mesh> {
  const [rows, cols] = [nrows + 1, heights.length / (nrows + 1)];
  return sheet(rows, cols, (row, col) => [
    (col / (cols - 1) - 0.5) * x,
    (heights[col * rows + row] ?? 0) * y,
    nrows && (row / nrows - 0.5) * z,
  ]);
}

export function halfSpace(normal: Point, is3d: boolean): Sliced<Mesh> {
  const { side, cells } = HALF_SPACE;
  const across = unit(cross(normal, normal[0] || normal[1] ? [0, 0, 1] : [0, 1, 0]));
  const along = unit(cross(across, normal));
  return sheet(is3d ? cells + 1 : 1, cells + 1, (row, col) =>
    plus(plus([0, 0, 0], across, (col / cells - 0.5) * side), along, is3d ? (row / cells - 0.5) * side : 0),
  );
}

/** The faces of voxels that no neighbour hides. `cells` has the grid coordinates of each voxel's lowest corner. */
export function* voxelSurface(cells: ArrayLike<number>, size: Point, is3d: boolean): Sliced<Mesh> {
  const dimensions = is3d ? 3 : 2;
  const count = cells.length / dimensions;
  const cellAt = (i: number): Point => [
    cells[i * dimensions] ?? 0,
    cells[i * dimensions + 1] ?? 0,
    is3d ? (cells[i * 3 + 2] ?? 0) : 0,
  ];
  // A set for each layer, since one set of them all would stall the game each time that it doubled.
  const layers = new Map<number, Set<number>>();
  const keyOf = ([, y, z]: Point): number => y * 2 ** 26 + z;
  for (let i = 0; i < count; i++) {
    const cell = cellAt(i);
    layers.set(cell[0], (layers.get(cell[0]) ?? new Set<number>()).add(keyOf(cell)));
    if (i % BATCH === 0) yield;
  }
  const [x, y, z] = [
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
  ] as const;
  // Each side is an axis, its direction, and two edges that run counter-clockwise as seen from outside.
  const sides: [Point, number, Point, Point][] = is3d
    ? [
        [x, 1, y, z],
        [x, -1, z, y],
        [y, 1, z, x],
        [y, -1, x, z],
        [z, 1, x, y],
        [z, -1, y, x],
      ]
    : [[[0, 0, 0], 0, x, y]];
  const open: number[] = [];
  for (let i = 0; i < count * sides.length; i++) {
    const [axis, direction] = sides[i % sides.length] as (typeof sides)[number];
    const neighbour = plus(cellAt(Math.floor(i / sides.length)), axis, direction);
    if (!is3d || !layers.get(neighbour[0])?.has(keyOf(neighbour))) open.push(i);
    if (i % BATCH === 0) yield;
  }
  const [vertices, indices] = [new Float32Array(open.length * 12), new Uint32Array(open.length * 6)];
  for (const [n, i] of open.entries()) {
    const [axis, direction, u, v] = sides[i % sides.length] as (typeof sides)[number];
    const corner = plus(cellAt(Math.floor(i / sides.length)), axis, Math.max(0, direction));
    for (const [k, at] of [corner, plus(corner, u), plus(plus(corner, u), v), plus(corner, v)].entries()) {
      vertices.set([at[0] * size[0], at[1] * size[1], at[2] * size[2]], n * 12 + k * 3);
    }
    indices.set(
      [0, 1, 2, 0, 2, 3].map((k) => n * 4 + k),
      n * 6,
    );
    if ((n * 4) % BATCH === 0) yield;
  }
  return { vertices, indices, corners: 3 };
}
