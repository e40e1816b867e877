/**
 * Splits a matrix into `pose`: position, rotation and scale. A rotation has two quaternions, and it takes the one
 * nearer to the old `pose`, since a flip of sign would be sent as a large change.
 */
function decompose(m: Float64Array, pose: Float64Array): void {
  // biome-ignore format: a matrix's three axes
  let xx = m[0] as number, xy = m[1] as number, xz = m[2] as number,
    yx = m[4] as number, yy = m[5] as number, yz = m[6] as number,
    zx = m[8] as number, zy = m[9] as number, zz = m[10] as number;
  const isMirrored = xx * (yy * zz - yz * zy) + xy * (yz * zx - yx * zz) + xz * (yx * zy - yy * zx) < 0;
  const sx = Math.sqrt(xx * xx + xy * xy + xz * xz) * (isMirrored ? -1 : 1);
  const sy = Math.sqrt(yx * yx + yy * yy + yz * yz);
  const sz = Math.sqrt(zx * zx + zy * zy + zz * zz);
  for (let i = 0; i < 3; i++) pose[i] = m[12 + i] as number;
  pose[7] = sx;
  pose[8] = sy;
  pose[9] = sz;
  xx /= sx;
  xy /= sx;
  xz /= sx;
  yx /= sy;
  yy /= sy;
  yz /= sy;
  zx /= sz;
  zy /= sz;
  zz /= sz;
  // Sprites and decals often have a scale of 0 along one axis. That axis is then the cross product of the other two.
  if (sx === 0) [xx, xy, xz] = [yy * zz - yz * zy, yz * zx - yx * zz, yx * zy - yy * zx];
  else if (sy === 0) [yx, yy, yz] = [zy * xz - zz * xy, zz * xx - zx * xz, zx * xy - zy * xx];
  else if (sz === 0) [zx, zy, zz] = [xy * yz - xz * yy, xz * yx - xx * yz, xx * yy - xy * yx];
  // Each of the four formulas gives a multiple of the quaternion. The one with the largest part is the most exact.
  const largest = xx + yy + zz > 0 ? "w" : xx > yy && xx > zz ? "x" : yy > zz ? "y" : "z";
  const x = largest === "w" ? yz - zy : largest === "x" ? 1 + xx - yy - zz : largest === "y" ? xy + yx : zx + xz;
  const y = largest === "w" ? zx - xz : largest === "x" ? xy + yx : largest === "y" ? 1 + yy - xx - zz : yz + zy;
  const z = largest === "w" ? xy - yx : largest === "x" ? zx + xz : largest === "y" ? yz + zy : 1 + zz - xx - yy;
  const w = largest === "w" ? 1 + xx + yy + zz : largest === "x" ? yz - zy : largest === "y" ? zx - xz : xy - yx;
  const alike = x * (pose[3] as number) + y * (pose[4] as number) + z * (pose[5] as number) + w * (pose[6] as number);
  const length = Math.sqrt(x * x + y * y + z * z + w * w) * (alike < 0 ? -1 : 1);
  // With no size at all, any rotation will do.
  if (!length) return;
  pose[3] = x / length;
  pose[4] = y / length;
  pose[5] = z / length;
  pose[6] = w / length;
}

/** The pose that was last sent for a body, and the matrix that it came from. */
export class SentPose {
  readonly #matrix = new Float64Array(26);
  readonly pose = this.#matrix.subarray(16);

  constructor() {
    this.#matrix[14] = Number.NaN;
    this.pose[6] = 1;
  }

  /** Returns whether the matrix has changed. If so, `pose` is the new one. */
  take(m: ArrayLike<number>, at = 0): boolean {
    const known = this.#matrix;
    let i = 14;
    while (i >= 0 && known[i] === m[at + i]) i--;
    if (i < 0) return false;
    for (; i >= 0; i--) known[i] = m[at + i] as number;
    decompose(known, this.pose);
    return true;
  }
}
