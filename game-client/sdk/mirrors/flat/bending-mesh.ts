import type { FlatNode } from "./flat-node.ts";
import type { Affine, FlatShape } from "./flat-types.ts";

/** How far, in the mesh's pixels, a corner may be from where the pose puts it: while it moves, and once it rests. */
const [TOLERANCE, RESTING_TOLERANCE] = [1.5, 0.1];

/** The affine map that best takes the points `from`, which are centred on the origin, to `to` (least squares). */
function fit(from: readonly number[], to: ArrayLike<number>): Affine | undefined {
  let [xx, xy, yy, ux, uy, vx, vy, u, v] = [0, 0, 0, 0, 0, 0, 0, 0, 0];
  for (let i = 0; i < from.length; i += 2) {
    const [x, y, toX, toY] = [from[i] as number, from[i + 1] as number, to[i] as number, to[i + 1] as number];
    xx += x * x;
    xy += x * y;
    yy += y * y;
    ux += toX * x;
    uy += toX * y;
    vx += toY * x;
    vy += toY * y;
    u += toX;
    v += toY;
  }
  const [area, count] = [xx * yy - xy * xy, from.length / 2];
  if (!(area > 1e-6 * (xx + yy) ** 2)) return undefined;
  const [a, b, c, d] = [ux * yy - uy * xy, vx * yy - vy * xy, uy * xx - ux * xy, vy * xx - vx * xy];
  return [a / area, b / area, c / area, d / area, u / count, v / count];
}

function errorOf([a, b, c, d, tx, ty]: Affine, from: readonly number[], to: ArrayLike<number>): number {
  let most = 0;
  for (let i = 0; i < from.length; i += 2) {
    const [x, y] = [from[i] as number, from[i + 1] as number];
    most = Math.max(
      most,
      Math.abs(a * x + c * y + tx - (to[i] as number)),
      Math.abs(b * x + d * y + ty - (to[i + 1] as number)),
    );
  }
  return most;
}

function middleOf(xy: ArrayLike<number>): Affine {
  let [x, y] = [0, 0];
  for (let i = 0; i < xy.length; i += 2) [x, y] = [x + (xy[i] as number), y + (xy[i + 1] as number)];
  return [1, 0, 0, 1, (2 * x) / xy.length || 0, (2 * y) / xy.length || 0];
}

/**
 * A mesh whose corners move, such as a rope or a skeleton's limb. In every step its body takes the pose that fits the
 * corners best. The corners themselves are sent, within the budget, only when that fit is too poor.
 */
export class BendingMesh {
  #corners: number[] = [];
  #pose: Affine = [1, 0, 0, 1, 0, 0];
  #restsWith?: number;

  /** Call this in each walk. `isNew` means that more than the corners has changed. `shapeOf` builds the shape. */
  show(node: FlatNode, xy: ArrayLike<number>, isNew: boolean, shapeOf: (xy: number[]) => FlatShape): void {
    const fits = this.#corners.length === xy.length ? fit(this.#corners, xy) : undefined;
    if (fits || this.#corners.length === 0) this.#pose = fits ?? middleOf(xy);
    const error = this.#corners.length === xy.length ? errorOf(this.#pose, this.#corners, xy) : Infinity;
    const isResting = error === this.#restsWith;
    this.#restsWith = error;
    node.placeByMatrix(...this.#pose);
    const describe = (): FlatShape => {
      const [a, b, c, d] = this.#pose;
      const [area, [, , , , x, y]] = [a * d - b * c || 1, middleOf(xy)];
      this.#corners = [];
      for (let i = 0; i + 1 < xy.length; i += 2) {
        const [dx, dy] = [(xy[i] as number) - x, (xy[i + 1] as number) - y];
        this.#corners.push((d * dx - c * dy) / area, (a * dy - b * dx) / area);
      }
      this.#pose = [a, b, c, d, x, y];
      node.placeByMatrix(...this.#pose);
      return shapeOf(this.#corners);
    };
    if (isNew) node.show(describe());
    else if (error > (isResting ? RESTING_TOLERANCE : TOLERANCE)) node.showChanging(describe);
  }
}
