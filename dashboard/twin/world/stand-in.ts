import { BoxGeometry, type Color, Matrix4, MeshMatcapMaterial, Vector3 } from "three";
import { cssColor } from "../css-color.ts";
import type { Part } from "./part.ts";

const GREY = "#9aa3b5";

export const unitBox = new BoxGeometry();
/** This material needs no lights, which the scene may lack. */
const material = new MeshMatcapMaterial();

/** From the unit box to one with these corners, least first. */
export function boxMatrix(bounds: readonly number[]): Matrix4 {
  const [least, most] = [new Vector3().fromArray(bounds), new Vector3().fromArray(bounds, 3)];
  const size = most.clone().sub(least);
  // A flat box would have no normals.
  size.max(new Vector3().setScalar(Math.max(size.x, size.y, size.z) / 1e4));
  return new Matrix4().makeScale(size.x, size.y, size.z).setPosition(least.add(most).divideScalar(2));
}

/** The box that is drawn for a thing whose art has not come, or cannot be used. */
export const standIn = (bounds: readonly number[], tint: Color = cssColor(GREY)): Part => ({
  draw: "triangles",
  geometry: unitBox,
  material,
  local: boxMatrix(bounds),
  tint,
  batchKey: "stand-in",
  batchFrom: 1,
  isSymmetric: true,
});

export const boundsAround = (x: number, y = x, z = x): number[] => [-x / 2, -y / 2, -z / 2, x / 2, y / 2, z / 2];
