import type { Container, Mesh, Texture } from "pixi.js";
import { Blend, Paint } from "../../../../shared/world/paint.ts";
import { BendingMesh } from "../flat/bending-mesh.ts";
import type { FlatNode } from "../flat/flat-node.ts";
import { type Images, isUsable } from "./images.ts";

const MAX_CORNERS = 20_000;
const SPINE_BLENDS = [Blend.normal, Blend.add, Blend.multiply, Blend.screen];

interface Triangles {
  vertices: Float32Array;
  uvs: Float32Array;
  indices: ArrayLike<number>;
}

/** The parts of Spine's runtime that are read: what it last gave the renderer for each slot. */
interface Spine {
  skeleton?: {
    drawOrder: { data: { index: number; name: string; blendMode: number }; attachment?: { name: string } }[];
  };
  attachmentCacheData?: Record<string, Attached | undefined>[];
  _slotsObject?: Record<string, { container: Container } | null>;
}

interface Attached extends Triangles {
  texture?: Texture;
  skipRender: boolean;
  color: Record<"r" | "g" | "b" | "a", number>;
  clipped: boolean;
  clippedData?: Triangles & { vertexCount: number; indicesCount: number };
}

function bendingOf(node: FlatNode): BendingMesh {
  node.memo ??= new BendingMesh();
  return node.memo as BendingMesh;
}

const listOf = (strip: ArrayLike<number>): number[] =>
  Array.from({ length: Math.max(0, strip.length - 2) * 3 }, (_, i) => strip[Math.floor(i / 3) + (i % 3)] as number);

/** Returns false if the mesh has to be sent as a picture instead. */
export function showMesh(node: FlatNode, mesh: Mesh, images: Images): boolean {
  const { geometry, texture } = mesh;
  const { aPosition, aUV } = geometry?.attributes ?? {};
  if (mesh._shader || !aPosition || !aUV || !geometry.topology.startsWith("triangle")) return false;
  if (aPosition.buffer.data.length > MAX_CORNERS * 2) return false;
  const child = isUsable(texture) ? node.child("triangles") : undefined;
  if (!child) return true;
  const { a, b, c, d, tx, ty } = texture.textureMatrix.mapCoord;
  const uvs = aUV.buffer.data;
  // The UVs are hashed, because a rope rewrites all its buffers in each frame, so their versions always change.
  let sign = 0;
  for (let i = 0; i < uvs.length; i++) sign += (uvs[i] as number) * (1 + (i % 7));
  const shapeOf = (xy: number[]) => {
    const image = isUsable(texture) ? images.of(texture) : undefined;
    const uv =
      image &&
      Array.from(uvs, (share, i) =>
        i & 1
          ? (b * (uvs[i - 1] as number) + d * share + ty) * image.height
          : (a * share + c * (uvs[i + 1] as number) + tx) * image.width,
      );
    const given = geometry.indexBuffer?.data ?? Array.from({ length: xy.length / 2 }, (_, i) => i);
    return {
      kind: "Mesh",
      pieces: [{ image, xy, uv, indices: geometry.topology === "triangle-strip" ? listOf(given) : given }],
    };
  };
  bendingOf(child).show(
    child,
    aPosition.buffer.data,
    child.changed(texture, geometry, Math.round(sign * 100)),
    shapeOf,
  );
  return true;
}

/** Shows each slot of a Spine skeleton as a body. Returns false for anything else. `visit` is for a container in a slot. */
export function showSpine(
  node: FlatNode,
  object: Container,
  images: Images,
  visit: (child: Container) => void,
): boolean {
  const { skeleton, attachmentCacheData, _slotsObject: held } = object as Spine;
  if (!Array.isArray(skeleton?.drawOrder) || !attachmentCacheData) return false;
  for (const { data, attachment } of skeleton.drawOrder) {
    const attached = attachment && attachmentCacheData[data.index]?.[attachment.name];
    const child = attached && !attached.skipRender && isUsable(attached.texture) ? node.child(data.name) : undefined;
    if (child && attached?.texture) {
      const { texture, color, clipped, clippedData: cut } = attached;
      const { vertices, uvs, indices } = clipped && cut ? cut : attached;
      const xy = clipped && cut ? vertices.subarray(0, cut.vertexCount * 2) : vertices;
      const image = images.of(texture);
      const shapeOf = (corners: number[]) => {
        const uv =
          image &&
          Array.from(uvs.subarray(0, corners.length), (share, i) => share * (i & 1 ? image.height : image.width));
        const used = Array.from(indices).slice(0, clipped ? cut?.indicesCount : undefined);
        return { kind: "Spine slot", pieces: [{ image, xy: corners, uv, indices: used }] };
      };
      child.name(data.name);
      child.paint(Paint.alpha, color.a);
      child.paint(Paint.tint, ((color.r * 255) << 16) | ((color.g * 255) << 8) | (color.b * 255));
      if (data.blendMode) child.paint(Paint.blend, SPINE_BLENDS[data.blendMode] ?? Blend.normal);
      bendingOf(child).show(child, xy, child.changed(attached, texture, attached.uvs[0], attached.uvs[1]), shapeOf);
    }
    const container = held?.[data.name]?.container;
    if (container) visit(container);
  }
  return true;
}
