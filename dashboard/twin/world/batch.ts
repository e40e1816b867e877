import {
  Color,
  DynamicDrawUsage,
  type Group,
  InstancedBufferAttribute,
  InstancedMesh,
  type Material,
  type Vector3,
} from "three";
import { copyOf } from "../art/older-shading.ts";
import type { Part } from "./part.ts";
import { disposeObject, dress } from "./part-objects.ts";

const WHITE = new Color();

export const colorOfMaterial = (material: Part["material"]): Color | undefined => (material as { color?: Color }).color;

/** Parts that differ only in place and colour, in one draw call. They are written anew for each frame. */
export class Batch {
  mesh: InstancedMesh;
  /** What `add` was given for each instance. */
  readonly owners: number[] = [];
  count = 0;
  readonly #part: Part;
  /** The part's material in white, since each instance has its whole colour. */
  readonly #whitened?: Material;

  constructor(part: Part, parent: Group) {
    this.#part = part;
    if (colorOfMaterial(part.material))
      this.#whitened = Object.assign(copyOf(part.material as Material), { color: WHITE });
    this.mesh = this.#createMesh(16);
    parent.add(this.mesh);
  }

  /** Positions are stored relative to `origin`, since the GPU's floats are too coarse far out in a large world. */
  add(
    matrix: ArrayLike<number>,
    at: number,
    origin: Vector3,
    part: Part,
    tint: Color | undefined,
    owner: number,
  ): void {
    if (this.count === this.mesh.instanceMatrix.count) this.#grow();
    const matrices = this.mesh.instanceMatrix.array;
    const colors = (this.mesh.instanceColor as InstancedBufferAttribute).array;
    const to = this.count * 16;
    for (let i = 0; i < 12; i++) matrices[to + i] = matrix[at + i] as number;
    matrices[to + 12] = (matrix[at + 12] as number) - origin.x;
    matrices[to + 13] = (matrix[at + 13] as number) - origin.y;
    matrices[to + 14] = (matrix[at + 14] as number) - origin.z;
    const [own, over] = [colorOfMaterial(part.material) ?? WHITE, tint ?? WHITE];
    colors[this.count * 3] = own.r * over.r;
    colors[this.count * 3 + 1] = own.g * over.g;
    colors[this.count * 3 + 2] = own.b * over.b;
    this.owners[this.count++] = owner;
  }

  commit(origin: Vector3): void {
    const { mesh, count } = this;
    mesh.matrix.setPosition(origin);
    Object.assign(mesh, { count, visible: count > 0, boundingSphere: null });
    for (const attribute of count > 0 ? [mesh.instanceMatrix, mesh.instanceColor as InstancedBufferAttribute] : []) {
      attribute.clearUpdateRanges();
      attribute.addUpdateRange(0, count * attribute.itemSize);
      attribute.needsUpdate = true;
    }
  }

  dispose(): void {
    disposeObject(this.mesh);
    this.#whitened?.dispose();
  }

  #grow(): void {
    const old = this.mesh;
    this.mesh = this.#createMesh(this.count * 2);
    this.mesh.instanceMatrix.array.set(old.instanceMatrix.array);
    this.mesh.instanceColor?.array.set(old.instanceColor?.array ?? []);
    old.parent?.add(this.mesh);
    disposeObject(old);
  }

  #createMesh(capacity: number): InstancedMesh {
    const mesh = dress(
      new InstancedMesh(this.#part.geometry, this.#whitened ?? this.#part.material, capacity),
      this.#part,
    );
    mesh.instanceMatrix.setUsage(DynamicDrawUsage);
    mesh.instanceColor = new InstancedBufferAttribute(new Float32Array(capacity * 3), 3).setUsage(DynamicDrawUsage);
    // Culling is off, because the bounding sphere goes stale as instances move, and they would vanish.
    mesh.frustumCulled = false;
    return mesh;
  }
}
