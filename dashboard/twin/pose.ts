export interface Point {
  x: number;
  y: number;
  z: number;
}

/** Where a thing stands, and how it is turned as a unit quaternion. Plain numbers, for a worker without Three.js. */
export interface Pose extends Point {
  qx: number;
  qy: number;
  qz: number;
  qw: number;
}

export const restingPose = (): Pose => ({ x: 0, y: 0, z: 0, qx: 0, qy: 0, qz: 0, qw: 1 });

/** Converts a point of a shape to the world's space. */
export function placePoint({ x, y, z = 0 }: { x: number; y: number; z?: number }, pose: Pose): Point {
  const { qx, qy, qz, qw } = pose;
  const [tx, ty, tz] = [2 * (qy * z - qz * y), 2 * (qz * x - qx * z), 2 * (qx * y - qy * x)];
  return {
    x: pose.x + x + qw * tx + qy * tz - qz * ty,
    y: pose.y + y + qw * ty + qz * tx - qx * tz,
    z: pose.z + z + qw * tz + qx * ty - qy * tx,
  };
}

/** A box's three edges as vectors in the world's space. */
export function edgesOf({ x, y, z = 0 }: { x: number; y: number; z?: number }, pose: Pose): [Point, Point, Point] {
  const turned = { ...pose, x: 0, y: 0, z: 0 };
  return [placePoint({ x, y: 0 }, turned), placePoint({ x: 0, y }, turned), placePoint({ x: 0, y: 0, z }, turned)];
}
