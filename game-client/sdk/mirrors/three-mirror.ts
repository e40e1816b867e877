import type { Body } from "../../../shared/protocol/kinds/physics.ts";
import { type Geometry, MirroredScene, type MirrorTarget } from "./mirrored-scene.ts";
import type { ThreeMatrix, ThreeMirrorOptions, ThreeObject, ThreeScene, ThreeVector } from "./three-types.ts";

/** Lets every frame through at 60 Hz, and every second one at 120 or 144. */
const LEAST_PERIOD_MS = 12;
/** A pulsing or fading mesh gets a new shape at most this often. */
const RESHAPE_PERIOD_MS = 250;
const BACK_SIDE = 1;

interface Color {
  clone(): Color;
  getHex(): number;
  multiply(color: Color): Color;
}

interface Material {
  color?: Color;
  side: number;
  visible: boolean;
}

interface Mesh extends ThreeObject {
  isMesh?: boolean;
  material: Material | Material[];
  geometry: {
    type: string;
    boundingBox: { min: ThreeVector; max: ThreeVector } | null;
    computeBoundingBox(): void;
  };
  /** Those of an `InstancedMesh`. */
  count: number;
  isInstancedMesh?: boolean;
  instanceColor?: unknown;
  getMatrixAt(index: number, target: ThreeMatrix): void;
  getColorAt(index: number, target: Color): void;
}

/** A mesh or one of its instances, and what its shape was made from. */
interface Mirrored {
  body: Body & { position: ThreeVector; rotation: ThreeVector & { w: number } };
  geometry?: Mesh["geometry"];
  scale: ThreeVector;
  hex?: number;
  shapedT: number;
  /** The sample in which it was last seen. */
  sample: number;
}

const isNear = (a: number, b: number): boolean => Math.abs(a - b) <= Math.abs(b) * 0.01;

/** Spheres and capsules are drawn as such, and anything else as its bounding box. */
function geometryOf(type: string, size: ThreeVector, hex: number | undefined): Geometry {
  const color = hex === undefined ? undefined : `#${hex.toString(16).padStart(6, "0")}`;
  const widest = Math.max(size.x, size.z);
  // Few segments make a round shape's box a little uneven.
  const isRound = (...sides: number[]): boolean => Math.min(...sides) > Math.max(...sides) * 0.8;
  if (/^(Sphere|Icosahedron|Dodecahedron)/.test(type) && isRound(size.x, size.y, size.z)) {
    return { type: "sphere", radius: Math.max(widest, size.y) / 2, color };
  }
  if (type === "CircleGeometry" && isRound(size.x, size.y)) return { type: "sphere", radius: widest / 2, color };
  if (type === "CapsuleGeometry" && isRound(size.x, size.z)) {
    return { type: "capsule", radius: widest / 2, height: size.y, color };
  }
  return { type: "box", size, color };
}

/** Returns the function that sends the scene's visible meshes as one step. World matrices must be up to date. */
export function threeSampler(scene: ThreeScene, twin: MirrorTarget, { filter }: ThreeMirrorOptions = {}): () => void {
  const shapes = new MirroredScene(twin);
  const known = new WeakMap<ThreeObject, Mirrored[]>();
  const bodies: Body[] = [];
  // Three.js does the arithmetic, on instances of its own classes.
  const matrix = scene.matrixWorld.clone();
  const centre = scene.position.clone() as ThreeVector & { applyMatrix4(matrix: ThreeMatrix): unknown };
  const position = scene.position.clone();
  const scale = scene.position.clone();
  const rotation = scene.quaternion.clone();
  let tint: Color | undefined;
  let sample = 0;
  let t = -Infinity;

  function hexOf(mesh: Mesh, { color }: Material, instance: number): number | undefined {
    if (!color || !mesh.instanceColor) return color?.getHex();
    tint ??= color.clone();
    mesh.getColorAt(instance, tint);
    return tint.multiply(color).getHex();
  }

  function place(mesh: Mesh, mirrored: Mirrored, hex: number | undefined): void {
    const { geometry } = mesh;
    if (!geometry.boundingBox) geometry.computeBoundingBox();
    const { min = position, max = position } = geometry.boundingBox ?? {};
    // An empty geometry, or the usual way to hide an instance.
    if (min.x > max.x || matrix.determinant() === 0) return;
    matrix.decompose(position, rotation, scale);
    const { body, scale: was } = mirrored;
    const isSame = isNear(scale.x, was.x) && isNear(scale.y, was.y) && isNear(scale.z, was.z) && hex === mirrored.hex;
    const isStale = mirrored.sample !== sample - 1 || geometry !== mirrored.geometry;
    if (isStale || (!isSame && t - mirrored.shapedT >= RESHAPE_PERIOD_MS)) {
      const side = (axis: keyof ThreeVector): number => Math.abs((max[axis] - min[axis]) * scale[axis]);
      body.shape = shapes.nameOf(geometryOf(geometry.type, { x: side("x"), y: side("y"), z: side("z") }, hex));
      Object.assign(mirrored, { geometry, hex, shapedT: t, scale: { x: scale.x, y: scale.y, z: scale.z } });
    }
    mirrored.sample = sample;
    centre.x = (min.x + max.x) / 2;
    centre.y = (min.y + max.y) / 2;
    centre.z = (min.z + max.z) / 2;
    centre.applyMatrix4(matrix);
    copyVector(centre, body.position);
    copyVector(rotation, body.rotation);
    body.rotation.w = rotation.w;
    bodies.push(body);
  }

  function visitMesh(mesh: Mesh): void {
    const material = Array.isArray(mesh.material) ? mesh.material[0] : mesh.material;
    // A mesh that is seen from inside is a sky, which would hide everything.
    if (!material?.visible || material.side === BACK_SIDE) return;
    const instances = known.get(mesh) ?? [];
    if (instances.length === 0) known.set(mesh, instances);
    for (let i = 0; i < (mesh.isInstancedMesh ? mesh.count : 1); i++) {
      const mirrored = instances[i] ?? newMirrored(mesh.isInstancedMesh ? `${mesh.id}:${i}` : mesh.id);
      instances[i] = mirrored;
      if (mesh.isInstancedMesh) {
        mesh.getMatrixAt(i, matrix);
        matrix.premultiply(mesh.matrixWorld);
      } else {
        matrix.copy(mesh.matrixWorld);
        mirrored.body.label = mesh.name;
      }
      place(mesh, mirrored, hexOf(mesh, material, i));
    }
  }

  function visit(object: ThreeObject): void {
    if (!object.visible || (object !== scene && filter?.(object) === false)) return;
    if ((object as Mesh).isMesh) visitMesh(object as Mesh);
    for (const child of object.children) visit(child);
  }

  return () => {
    if (twin.now() - t < LEAST_PERIOD_MS) return;
    t = twin.now();
    sample++;
    bodies.length = 0;
    visit(scene);
    shapes.update(bodies);
    twin.physics({ step: sample, bodies });
  };
}

function copyVector(from: ThreeVector, to: ThreeVector): void {
  to.x = from.x;
  to.y = from.y;
  to.z = from.z;
}

const newMirrored = (id: Body["id"]): Mirrored => ({
  body: { id, shape: "", label: "", position: { x: 0, y: 0, z: 0 }, rotation: { x: 0, y: 0, z: 0, w: 1 } },
  scale: { x: 0, y: 0, z: 0 },
  geometry: undefined,
  hex: undefined,
  shapedT: 0,
  sample: 0,
});
