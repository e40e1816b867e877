import {
  type BufferGeometry,
  type Color,
  DynamicDrawUsage,
  Group,
  InstancedBufferAttribute,
  InstancedMesh,
  type Material,
} from "three";
import type { Pose } from "./pose.ts";

/** Copies of one geometry in one draw call. They are written anew for each frame, and may be any number. */
export class Instances {
  readonly group = new Group();
  mesh: InstancedMesh;
  count = 0;

  constructor(geometry: BufferGeometry, material: Material) {
    this.mesh = this.#createMesh(geometry, material, 64);
  }

  /** Scales the geometry along its own axes, and shifts it along its own Y. */
  add(pose: Pose, sizeX: number, sizeY: number, sizeZ: number, color: Color, shiftY = 0): void {
    if (this.count === this.mesh.instanceMatrix.count) this.#grow();
    const { x, y, z, qx, qy, qz, qw } = pose;
    const upX = 2 * (qx * qy - qw * qz);
    const upY = 1 - 2 * (qx * qx + qz * qz);
    const upZ = 2 * (qy * qz + qw * qx);
    const matrix = this.mesh.instanceMatrix.array;
    const at = this.count * 16;
    matrix[at] = (1 - 2 * (qy * qy + qz * qz)) * sizeX;
    matrix[at + 1] = 2 * (qx * qy + qw * qz) * sizeX;
    matrix[at + 2] = 2 * (qx * qz - qw * qy) * sizeX;
    matrix[at + 4] = upX * sizeY;
    matrix[at + 5] = upY * sizeY;
    matrix[at + 6] = upZ * sizeY;
    matrix[at + 8] = 2 * (qx * qz + qw * qy) * sizeZ;
    matrix[at + 9] = 2 * (qy * qz - qw * qx) * sizeZ;
    matrix[at + 10] = (1 - 2 * (qx * qx + qy * qy)) * sizeZ;
    matrix[at + 12] = x + upX * shiftY;
    matrix[at + 13] = y + upY * shiftY;
    matrix[at + 14] = z + upZ * shiftY;
    this.mesh.setColorAt(this.count++, color);
  }

  commit(): void {
    const { mesh, count } = this;
    Object.assign(mesh, { count, visible: count > 0, boundingSphere: null });
    for (const attribute of [mesh.instanceMatrix, mesh.instanceColor as InstancedBufferAttribute]) {
      attribute.clearUpdateRanges();
      attribute.addUpdateRange(0, count * attribute.itemSize);
      attribute.needsUpdate = true;
    }
  }

  /** Disposes of the geometry too. */
  dispose(): void {
    this.mesh.dispose();
    this.mesh.geometry.dispose();
  }

  #grow(): void {
    const old = this.mesh;
    this.mesh = this.#createMesh(old.geometry, old.material as Material, this.count * 2);
    this.mesh.instanceMatrix.array.set(old.instanceMatrix.array);
    this.mesh.instanceColor?.array.set(old.instanceColor?.array ?? []);
    old.removeFromParent().dispose();
  }

  #createMesh(geometry: BufferGeometry, material: Material, capacity: number): InstancedMesh {
    const mesh = new InstancedMesh(geometry, material, capacity);
    mesh.instanceMatrix.setUsage(DynamicDrawUsage);
    mesh.instanceColor = new InstancedBufferAttribute(new Float32Array(capacity * 3), 3).setUsage(DynamicDrawUsage);
    // Culling is off, because the bounding sphere goes stale as instances move, and they would vanish.
    mesh.frustumCulled = false;
    this.group.add(mesh);
    return mesh;
  }
}
