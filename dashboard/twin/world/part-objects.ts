import {
  Bone,
  type BufferGeometry,
  type Camera,
  InstancedBufferAttribute,
  InstancedMesh,
  Line,
  LineLoop,
  LineSegments,
  Mesh,
  type Object3D,
  Points,
  Skeleton,
  SkinnedMesh,
  Sprite,
  SpriteMaterial,
} from "three";
import { numberIn, numbersIn } from "../art/apply-values.ts";
import type { Part } from "./part.ts";

const CLASSES: Record<
  Exclude<Part["draw"], "sprite">,
  new (
    geometry: BufferGeometry,
    material: Part["material"],
  ) => Object3D
> = {
  triangles: Mesh,
  strokes: LineSegments,
  lines: LineSegments,
  lineStrip: Line,
  lineLoop: LineLoop,
  points: Points,
};

function create({ draw, geometry, material, skin, copies, values }: Part): Object3D {
  if (draw === "sprite") {
    const sprite = new Sprite(material instanceof SpriteMaterial ? material : undefined);
    sprite.center.fromArray(numbersIn(values, "center") ?? [0.5, 0.5]);
    return sprite;
  }
  if (copies) {
    const mesh = new InstancedMesh(geometry, material, 0);
    mesh.instanceMatrix = new InstancedBufferAttribute(copies.matrices.array, 16);
    if (copies.colors) mesh.instanceColor = new InstancedBufferAttribute(copies.colors.array, 3);
    return Object.assign(mesh, { count: copies.matrices.count });
  }
  if (!skin) return new CLASSES[draw](geometry, material);
  const mesh = new SkinnedMesh(geometry, material);
  mesh.bind(
    new Skeleton(
      skin.bones.map(() => new Bone()),
      skin.inverses,
    ),
    skin.bind,
  );
  // Culling is off, since the bounds would have to be computed again for each pose.
  return Object.assign(mesh, { frustumCulled: false, bindMode: values?.detached ? "detached" : "attached" });
}

/** Gives an object a part's shadows, order, layers and range. The caller sets its matrix. */
export function dress<Drawn extends Object3D>(object: Drawn, { values, geometry, range }: Part): Drawn {
  const [start = 0, count = Infinity] = range ?? [];
  // Parts with different ranges share one geometry, so the range is set just before each draw.
  const setRange = (_renderer: unknown, _scene: unknown, _camera: Camera): void => geometry.setDrawRange(start, count);
  object.layers.mask = numberIn(values, "layers", 1);
  return Object.assign(object, {
    matrixAutoUpdate: false,
    castShadow: values?.castShadow === true,
    receiveShadow: values?.receiveShadow === true,
    renderOrder: numberIn(values, "renderOrder", 0),
    onBeforeRender: setRange,
    onBeforeShadow: setRange,
  });
}

/** An object that draws a part once. */
export const objectOf = (part: Part): Object3D => dress(create(part), part);

export function disposeObject(object: Object3D): void {
  object.removeFromParent();
  if (object instanceof InstancedMesh) object.dispose();
  if (object instanceof SkinnedMesh) object.skeleton.dispose();
}
