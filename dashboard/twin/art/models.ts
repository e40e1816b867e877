import {
  BufferAttribute,
  type BufferGeometry,
  type InstancedMesh,
  LoadingManager,
  type Material,
  Mesh,
  MeshStandardMaterial,
  type Object3D,
  SkinnedMesh,
  Texture,
  Vector3,
} from "three";
import type { Draw, Part } from "../world/part.ts";
import type { AssetFile, AssetForm } from "./asset-library.ts";

/** Metalness is capped, since a plain world has no environment to reflect, and a pure metal would be black. */
const MAX_METALNESS = 0.4;

/** The mesh's geometry, with its skin and morph targets applied in the pose that the file gives. */
function posed(mesh: Mesh): BufferGeometry {
  if (!(mesh instanceof SkinnedMesh || mesh.morphTargetInfluences)) return mesh.geometry;
  const geometry = mesh.geometry.clone();
  const positions = new BufferAttribute(new Float32Array(geometry.getAttribute("position").count * 3), 3);
  const point = new Vector3();
  for (let i = 0; i < positions.count; i++) positions.setXYZ(i, ...mesh.getVertexPosition(i, point).toArray());
  Object.assign(geometry.setAttribute("position", positions), {
    morphAttributes: {},
    boundingBox: null,
    boundingSphere: null,
  });
  if (mesh instanceof SkinnedMesh && geometry.hasAttribute("normal"))
    geometry.deleteAttribute("normal").computeVertexNormals();
  return geometry;
}

const DRAWS: Record<string, Draw> = {
  Points: "points",
  Line: "lineStrip",
  LineLoop: "lineLoop",
  LineSegments: "lines",
};

function partsOf(object: Object3D): Part[] {
  const { geometry, material } = object as Mesh<BufferGeometry, Material>;
  if (!geometry?.hasAttribute("position")) return [];
  if (material instanceof MeshStandardMaterial) material.metalness = Math.min(material.metalness, MAX_METALNESS);
  const draw = DRAWS[object.type] ?? "triangles";
  const part = { draw, geometry: object instanceof Mesh ? posed(object) : geometry, material, isArt: true };
  const batchKey = `${part.geometry.uuid} ${material.uuid}`;
  if (!("isInstancedMesh" in object))
    return [{ ...part, local: object.matrixWorld, batchKey, batchFrom: material.transparent ? 500 : 8 }];
  const { instanceMatrix: matrices, instanceColor: colors } = object as InstancedMesh;
  return [{ ...part, local: object.matrixWorld, copies: { matrices, colors: colors ?? undefined } }];
}

async function decode({ bytes, type }: AssetFile): Promise<Part[]> {
  if (type !== "glb") throw new TypeError("it is no model");
  const [{ GLTFLoader }, { MeshoptDecoder }] = await Promise.all([
    import("three/addons/loaders/GLTFLoader.js"),
    import("three/addons/libs/meshopt_decoder.module.js"),
  ]);
  // The asset check has already refused every URI. This second guard lets only the model's own images load.
  const manager = new LoadingManager().setURLModifier((url) => (/^(blob|data):/.test(url) ? url : "data:,"));
  const { scene } = await new GLTFLoader(manager).setMeshoptDecoder(MeshoptDecoder).parseAsync(bytes.buffer, "");
  const parts: Part[] = [];
  scene.updateMatrixWorld(true);
  scene.traverse((object) => parts.push(...partsOf(object)));
  return parts;
}

/** Any client's .glb. Its lights, cameras and animations are left out. */
export const asModel: AssetForm<Part[]> = {
  key: "model",
  decode,
  dispose(parts) {
    for (const { geometry, material } of parts) {
      for (const value of [geometry, material, ...Object.values(material)]) {
        if (value === geometry || value === material || value instanceof Texture) value.dispose();
      }
    }
  },
};
