import { WHITE } from "../../../../shared/world/paint.ts";
import type { FlatShape } from "../flat/flat-types.ts";
import { argbOf, paintTint } from "./colors.ts";
import type { Context, Drawer } from "./context.ts";
import { digestOf, mixed } from "./digest.ts";
import type { Frame, GameObject } from "./parts.ts";

interface Textured extends GameObject {
  frame: Frame;
  tint?: number;
}

interface Vertex {
  vx: number;
  vy: number;
  u: number;
  v: number;
  /** A mesh's texture coordinates within its frame. */
  tu: number;
  tv: number;
  color: number;
  alpha: number;
}

interface Rope extends Textured {
  vertices: Float32Array;
  uv: Float32Array;
  colors: Uint32Array;
  alphas: Float32Array;
}

interface Face extends Record<"vertex1" | "vertex2" | "vertex3", Vertex> {
  isCounterClockwise(z: number): boolean;
}

interface Mesh extends Textured {
  vertices: Vertex[];
  faces: Face[];
  hideCCW: boolean;
  viewPosition: { z: number };
}

/** `vertices` has x, y, u and v for each vertex. `indices` has four numbers a triangle; the last is not a vertex. */
interface Mesh2D extends Textured {
  vertices: number[];
  indices: number[];
  flipV: boolean;
}

function digestOfVertices(vertices: Vertex[]): number {
  let digest = 0;
  for (const { vx, vy, u, v, color } of vertices)
    digest = mixed(mixed(mixed(digest, vx), vy + color), u * 99 + v * 9999);
  return digest;
}

/** `corners` has x, y, u and v of each vertex. */
function meshOf(kind: string, { frame }: Textured, corners: number[][], rest: object, { images }: Context): FlatShape {
  const xy = corners.flatMap((corner) => corner.slice(0, 2));
  const uv = corners.flatMap(([, , u = 0, v = 0]) => images.pointAt(frame.source, u, v));
  return { kind, pieces: [{ image: images.of(frame.source), xy, uv, ...rest }] };
}

export const drawNineSlice: Drawer<Textured & { vertices: Vertex[] }> = (node, panel, context) => {
  const { vertices, frame } = panel;
  paintTint(node, panel.tint ?? WHITE, panel, context);
  if (!node.changed(frame, digestOfVertices(vertices))) return;
  // Of each slice's six vertices, the second is its top left and the third its bottom right.
  const quads = Array.from({ length: vertices.length / 6 }, (_, slice) => {
    const [from, to] = vertices.slice(slice * 6 + 1) as [Vertex, Vertex];
    return {
      box: { x: from.vx, y: from.vy, width: to.vx - from.vx, height: to.vy - from.vy },
      frame: context.images.regionAt(frame.source, { u0: from.u, v0: from.v, u1: to.u, v1: to.v }),
    };
  });
  node.show({ kind: "NineSlice", pieces: [{ image: context.images.of(frame.source), quads }] });
};

export const drawRope: Drawer<Rope> = (node, rope, context) => {
  paintTint(node, WHITE, rope, context);
  if (!node.changed(rope.frame, ...[rope.vertices, rope.uv, rope.colors, rope.alphas].map((list) => digestOf(list))))
    return;
  node.showChanging(() => {
    const { vertices, uv, colors, alphas } = rope;
    if (!rope.scene) return undefined;
    const corners = Array.from(colors, (_, i) => [
      ...vertices.subarray(2 * i, 2 * i + 2),
      ...uv.subarray(2 * i, 2 * i + 2),
    ]);
    const indices = corners.slice(2).flatMap((_, i) => [i, i + 1, i + 2]);
    const argb = Array.from(colors, (color, i) => argbOf(color, alphas[i] ?? 1));
    return meshOf("Rope", rope, corners, { indices, argb }, context);
  });
};

/** Phaser 3's meshes and planes, as Phaser has projected them. */
export const drawMesh: Drawer<Mesh> = (node, mesh, context) => {
  paintTint(node, WHITE, mesh, context);
  if (!node.changed(mesh.frame, digestOfVertices(mesh.vertices))) return;
  node.showChanging(() => {
    if (!mesh.scene) return undefined;
    const faces = mesh.faces.filter((face) => !mesh.hideCCW || face.isCounterClockwise(mesh.viewPosition.z));
    const vertices = faces.flatMap(({ vertex1, vertex2, vertex3 }) => [vertex1, vertex2, vertex3]);
    const corners = vertices.map(({ vx, vy, u, v, tu = u, tv = v }) => [vx, vy, tu, tv]);
    return meshOf("Mesh", mesh, corners, { argb: vertices.map(({ color, alpha }) => argbOf(color, alpha)) }, context);
  });
};

export const drawMesh2D: Drawer<Mesh2D> = (node, mesh, context) => {
  paintTint(node, mesh.tint ?? WHITE, mesh, context);
  if (!node.changed(mesh.frame, digestOf(mesh.vertices), digestOf(mesh.indices), mesh.flipV)) return;
  node.showChanging(() => {
    if (!mesh.scene) return undefined;
    const corners = Array.from({ length: mesh.vertices.length / 4 }, (_, i) => {
      const [x = 0, y = 0, u = 0, v = 0] = mesh.vertices.slice(4 * i, 4 * i + 4);
      return [x, y, u, mesh.flipV ? 1 - v : v];
    });
    return meshOf("Mesh", mesh, corners, { indices: mesh.indices.filter((_, i) => i % 4 !== 3) }, context);
  });
};
