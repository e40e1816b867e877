import type { Color } from "three";
import type { Point } from "../pose.ts";
import type { Lines } from "./lines.ts";

/** Adds a grid on the floor of a 3D world, or behind a flat one. Returns the units between two lines. */
export function addGrid(lines: Lines, { min, max }: { min: Point; max: Point }, flat: boolean, color: Color): number {
  const second = flat ? "y" : "z";
  const size = Math.max(max.x - min.x, max[second] - min[second], 0.01);
  const apart = 10 ** Math.ceil(Math.log10(size / 50));
  const half = Math.ceil((size * 0.9) / apart);
  const centre = (axis: keyof Point): number => Math.round((min[axis] + max[axis]) / 2 / apart);
  const point = (i: number, j: number): Point => {
    const [x, other] = [(centre("x") + i) * apart, (centre(second) + j) * apart];
    return flat ? { x, y: other, z: min.z - apart / 100 } : { x, y: min.y - apart / 100, z: other };
  };
  for (let i = -half; i <= half; i++) {
    const alpha = 1 - Math.abs(i) / half;
    for (const end of [-half, half]) {
      lines.add(point(i, 0), point(i, end), color, alpha, 0);
      lines.add(point(0, i), point(end, i), color, alpha, 0);
    }
  }
  return apart;
}
