import type { InstancedMesh, Material, Mesh, Object3D, SkinnedMesh, Sprite } from "three";
import type { LookOf, LookValues } from "../../../../shared/world/looks.ts";
import type { RawArray } from "../art/raw-art.ts";
import type { LiveLook } from "../live-looks.ts";
import { has, type MirrorContext } from "./context.ts";
import { arraysLook, geometryLook } from "./geometries.ts";
import { materialLook } from "./materials.ts";
import { numbersOf, short } from "./values.ts";

type Draw = LookOf<"mesh">["draw"];

/** Undefined for an object that draws nothing itself. */
export function drawOf(object: Object3D): Draw | undefined {
  if (has(object, "isMesh")) return (object as Mesh).geometry?.attributes?.instanceStart ? "lines" : "triangles";
  if (has(object, "isLine"))
    return has(object, "isLineSegments") ? "lines" : has(object, "isLineLoop") ? "lineLoop" : "lineStrip";
  return has(object, "isSprite") ? "sprite" : has(object, "isPoints") ? "points" : undefined;
}

/** How a mesh's shape differs from that of any other with its geometry and materials. */
interface ShapeOptions {
  /** The `renderOrder` of its group, which counts before the mesh's own. */
  groupOrder: number;
  /** The shape is that of one instance. */
  instanced?: boolean;
  /** Part of a `BatchedMesh`'s geometry. */
  range?: [number, number];
  /** The shape is that of all instances together. */
  copies?: boolean;
}

/** Changes whenever any instance has. */
export const instancesStamp = ({ instanceMatrix, instanceColor, count }: InstancedMesh): number =>
  instanceMatrix.version * 1e3 + (instanceColor?.version ?? 0) + count / 1e7;

function skinOf(context: MirrorContext, { skeleton, bindMatrix }: SkinnedMesh, use: (look: LiveLook) => string) {
  const { bones, boneInverses } = skeleton;
  const stamp = (): number => boneInverses.length + (boneInverses.at(-1)?.elements[13] ?? 0);
  const read = (): Record<string, RawArray> => {
    const array = new Float32Array(boneInverses.flatMap((matrix) => matrix.elements));
    return { matrices: { array, itemSize: 16, count: boneInverses.length } };
  };
  const inverses = use(arraysLook(context, boneInverses, stamp, read));
  return {
    bones: bones.map((bone) => bone?.id ?? -1),
    inverses,
    bind: bindMatrix.elements.map((value) => Math.fround(value) || 0),
  };
}

function copiesLook(context: MirrorContext, mesh: InstancedMesh): LiveLook {
  const read = (): Record<string, RawArray> => {
    const { instanceMatrix, instanceColor } = mesh;
    const count = Math.max(1, Math.min(mesh.count, instanceMatrix.count));
    const matrices = { array: instanceMatrix.array, itemSize: 16, count };
    if (!instanceColor) return { matrices };
    return {
      matrices,
      colors: { array: instanceColor.array, itemSize: 3, count: Math.min(count, instanceColor.count) },
    };
  };
  return arraysLook(context, mesh.instanceMatrix, () => instancesStamp(mesh), read);
}

/** The look of a mesh's shape. Meshes that are drawn alike share one. */
export function shapeLook(context: MirrorContext, mesh: Mesh, draw: Draw, options: ShapeOptions): LiveLook {
  const { geometry, material, castShadow, receiveShadow, layers } = mesh;
  const { groupOrder, instanced, range, copies } = options;
  const skinned = mesh as SkinnedMesh;
  const values: LookValues = {};
  if (castShadow) values.castShadow = true;
  if (receiveShadow) values.receiveShadow = true;
  if (mesh.renderOrder || groupOrder) values.renderOrder = short(mesh.renderOrder) + short(groupOrder) * 1e6;
  if (layers.mask !== 1) values.layers = layers.mask;
  if (instanced) values.instanced = true;
  if (skinned.bindMode === "detached") values.detached = true;
  if (draw === "sprite") values.center = numbersOf((mesh as unknown as Sprite).center);
  const materials: Material[] = [material].flat();
  const owner = copies || skinned.isSkinnedMesh ? mesh.id : "";
  const key = [
    owner,
    draw,
    geometry.uuid,
    range,
    materials.map((one) => one?.uuid),
    Array.isArray(material),
    JSON.stringify(values),
  ].join();
  return context.looks.of(key, () => ({
    kind:
      geometry.name ||
      (geometry.type === "BufferGeometry" ? mesh.type : geometry.type.replace(/(Buffer)?Geometry$/, "")),
    describe(use) {
      const names = materials.map((one) => (one ? use(materialLook(context, mesh, one)) : "none"));
      return {
        type: "mesh",
        draw,
        geometry: use(geometryLook(context, geometry, range)),
        material: Array.isArray(material) ? names : (names[0] as string),
        values,
        skin: skinned.skeleton?.bones.length > 0 ? skinOf(context, skinned, use) : undefined,
        copies: copies ? use(copiesLook(context, mesh as InstancedMesh)) : undefined,
      };
    },
  }));
}
