import {
  type BufferGeometry,
  type Color,
  ConeGeometry,
  CylinderGeometry,
  DoubleSide,
  Float32BufferAttribute,
  Matrix4,
  MeshBasicMaterial,
  MeshLambertMaterial,
  SphereGeometry,
} from "three";
import type { Shape } from "../../../shared/kinds/scene.ts";
import type { Part } from "./part.ts";
import { unitBox } from "./stand-in.ts";

/** The depth given to a 2D box, as a share of its shorter side, or of a metre if that is less. */
const FLAT_DEPTH = 0.6;
/** So that the walls of a 3D world do not hide what is inside them. */
const WALL_OPACITY = 0.4;

/** A `wall` is translucent. A `wire` is a collider over a scene with art, and shows through that art. */
export type Finish = "solid" | "wall" | "wire";

/** A sphere with one darker sector about Z, which shows how it turns. */
function markedSphere(sectors: number, rings: number): BufferGeometry {
  const geometry = new SphereGeometry(1, sectors, rings).rotateX(Math.PI / 2);
  const shades = Array.from({ length: geometry.getAttribute("position").count }, (_, i) =>
    i % (sectors + 1) === sectors / 2 ? [0.45, 0.45, 0.45] : [1, 1, 1],
  );
  return geometry.setAttribute("color", new Float32BufferAttribute(shades.flat(), 3));
}

const geometries = {
  box: unitBox,
  fineSphere: markedSphere(32, 16),
  coarseSphere: markedSphere(12, 6),
  fineCylinder: new CylinderGeometry(1, 1, 1, 24),
  coarseCylinder: new CylinderGeometry(1, 1, 1, 12),
  fineCone: new ConeGeometry(1, 1, 24),
  coarseCone: new ConeGeometry(1, 1, 12),
};

const seeThrough = { opacity: WALL_OPACITY, transparent: true, depthWrite: false };
const wire = new MeshBasicMaterial({
  wireframe: true,
  transparent: true,
  opacity: 0.6,
  depthTest: false,
  fog: false,
  toneMapped: false,
});
const finishesOf = (options: object): Record<Finish, Part["material"]> => ({
  solid: new MeshLambertMaterial(options),
  wall: new MeshLambertMaterial({ ...options, ...seeThrough }),
  wire,
});
const materials = {
  plain: finishesOf({}),
  marked: finishesOf({ vertexColors: true }),
  faceted: finishesOf({ flatShading: true, side: DoubleSide }),
};

export interface SolidStyle {
  tint: Color;
  finish: Finish;
  /** True if there are so many bodies that each is small on the screen, and needs few faces. */
  isCrowded: boolean;
  unitsPerMetre: number;
}

/** A part for a geometry that only one shape uses. */
export const facetedPart = (geometry: BufferGeometry, { tint, finish }: SolidStyle): Part => ({
  draw: "triangles",
  geometry,
  material: materials.faceted[finish],
  tint,
  batchKey: `${geometry.id} ${finish}`,
  batchFrom: 1,
});

export const boxSizeOf = (
  { size: { x, y, z } }: Shape & { type: "box" },
  unitsPerMetre: number,
): [number, number, number] => [x, y, z || Math.min(x, y, unitsPerMetre) * FLAT_DEPTH];

/** Shapes of one type are one draw call, whatever their sizes. A capsule is a cylinder and two spheres. */
export function solidParts(
  shape: Shape & { type: "box" | "sphere" | "capsule" | "cylinder" | "cone" },
  style: SolidStyle,
): Part[] {
  const { tint, finish, isCrowded, unitsPerMetre } = style;
  function solid(form: "box" | "Sphere" | "Cylinder" | "Cone", x: number, y: number, z: number, shiftY = 0): Part {
    const name = form === "box" ? form : (`${isCrowded || finish === "wire" ? "coarse" : "fine"}${form}` as const);
    const material = materials[form === "Sphere" ? "marked" : "plain"][finish];
    const local = new Matrix4().makeScale(x, y, z).setPosition(0, shiftY, 0);
    return {
      draw: "triangles",
      geometry: geometries[name],
      material,
      local,
      tint,
      batchKey: `${name} ${finish}`,
      batchFrom: 1,
      isSymmetric: true,
    };
  }
  if (shape.type === "box") return [solid("box", ...boxSizeOf(shape, unitsPerMetre))];
  const { radius } = shape;
  if (shape.type === "sphere") return [solid("Sphere", radius, radius, radius)];
  if (shape.type !== "capsule")
    return [solid(shape.type === "cone" ? "Cone" : "Cylinder", radius, shape.height, radius)];
  const half = Math.max(0, shape.height / 2 - radius);
  return [
    solid("Cylinder", radius, half * 2, radius),
    ...[half, -half].map((y) => solid("Sphere", radius, radius, radius, y)),
  ];
}
