import { type Color, DoubleSide, Group, type Material, Matrix4, type Object3D, type Raycaster, Vector3 } from "three";
import { determinant, multiply } from "../../../shared/world/matrices.ts";
import { Batch } from "./batch.ts";
import type { Part } from "./part.ts";
import { Singles } from "./singles.ts";
import { Strokes } from "./strokes.ts";

/** What has not been drawn for this many frames is freed. The delay lets its replacement reuse its compiled shader. */
const SPARE_FRAMES = 3;

/** A group of parts that are drawn together, and their owners in this frame. */
interface Lot {
  key: string | Part;
  parts: Part[];
  owners: number[];
  tints: (Color | undefined)[];
  count: number;
  idleFrames: number;
  batch?: Batch;
}

/** What a drawer asks about the owners of the parts. */
export interface Owners {
  /** A 4 by 4 matrix for each owner. */
  matrices: ArrayLike<number>;
  /** Gives an object what only its owner knows, such as the pose of its bones. */
  pose?(object: Object3D, part: Part, owner: number): void;
}

/**
 * Draws parts: those that are alike in one call, and the others one by one. The caller adds them again for each frame.
 */
export class Drawer {
  readonly group = new Group();
  /** Positions on the GPU are relative to this point. */
  readonly origin = new Vector3();
  /** Undoes the world's flipped axes for art. Absent if there are none. */
  unflip?: Matrix4;
  readonly #lots = new Map<Lot["key"], Lot>();
  #lotOfPart = new WeakMap<Part, Lot>();
  readonly #singles = new Map<Part, Singles & { idleFrames?: number }>();
  readonly #strokes = new Strokes(2.5, false);
  readonly #wires = new Strokes(1.2, true);
  readonly #placed = new Matrix4();
  readonly #ends = [new Vector3(), new Vector3()] as const;

  constructor() {
    this.group.add(this.#strokes.object, this.#wires.object);
  }

  add(part: Part, owner: number, tint = part.tint): void {
    let lot = this.#lotOfPart.get(part);
    if (!lot) {
      const key = part.batchKey ?? part;
      lot = this.#lots.get(key) ?? { key, parts: [], owners: [], tints: [], count: 0, idleFrames: 0 };
      this.#lots.set(key, lot);
      this.#lotOfPart.set(part, lot);
    }
    lot.parts[lot.count] = part;
    lot.tints[lot.count] = tint;
    lot.owners[lot.count++] = owner;
  }

  commit(owners: Owners): void {
    for (const singles of this.#singles.values()) singles.count = 0;
    for (const strokes of [this.#strokes, this.#wires]) strokes.clear(this.origin);
    for (const lot of this.#lots.values()) {
      lot.idleFrames = lot.count > 0 ? 0 : lot.idleFrames + 1;
      this.#drawLot(lot, owners);
      lot.count = 0;
      if (lot.idleFrames <= SPARE_FRAMES) continue;
      lot.batch?.dispose();
      this.#lots.delete(lot.key);
      this.#lotOfPart = new WeakMap();
    }
    for (const [part, singles] of this.#singles) {
      singles.commit();
      singles.idleFrames = singles.count > 0 ? 0 : (singles.idleFrames ?? 0) + 1;
      if (singles.idleFrames > SPARE_FRAMES && this.#singles.delete(part)) singles.dispose();
    }
    for (const strokes of [this.#strokes, this.#wires]) strokes.commit();
  }

  /** The owners of what a ray meets, with the distance to each. */
  hits(ray: Raycaster): { distance: number; owner: number }[] {
    const batches = [...this.#lots.values()].flatMap(({ batch }) => (batch?.count ? batch : []));
    const singles = [...this.#singles.values()].flatMap(({ all, count }) => all.slice(0, count));
    const isSolid = (object: Object3D): boolean => {
      const [material] = [Object(object).material].flat() as Material[];
      return Boolean(
        material?.visible &&
          material.colorWrite &&
          material.opacity > 0 &&
          !Object(material).wireframe &&
          !Object(object).isPoints &&
          !Object(object).isLine,
      );
    };
    // Clear a skinned mesh's cached bounds, which are those of an earlier pose.
    for (const { object } of singles) if ("skeleton" in object) Object.assign(object, { boundingSphere: null });
    return [
      ...batches
        .filter(({ mesh }) => isSolid(mesh))
        .flatMap(({ mesh, owners }) =>
          ray
            .intersectObject(mesh)
            .map(({ distance, instanceId = 0 }) => ({ distance, owner: owners[instanceId] as number })),
        ),
      ...singles
        .filter(({ object }) => isSolid(object))
        .flatMap(({ object, owner }) => ray.intersectObject(object).map(({ distance }) => ({ distance, owner }))),
    ];
  }

  /** The world matrix of an owner's part. It is valid until the next call. */
  matrixOf(part: Part, matrices: ArrayLike<number>, owner: number): Matrix4 {
    const placed = this.#placed.elements;
    if (!part.local) this.#placed.identity();
    else for (let i = 0; i < 16; i++) placed[i] = part.local.elements[i] as number;
    if (this.unflip && part.isArt) multiply(this.unflip.elements, 0, placed, 0, placed, 0);
    multiply(matrices, owner * 16, placed, 0, placed, 0);
    return this.#placed;
  }

  dispose(): void {
    for (const part of [...this.#singles.values(), this.#strokes, this.#wires]) part.dispose();
    for (const { batch } of this.#lots.values()) batch?.dispose();
  }

  #drawLot(lot: Lot, { matrices, pose }: Owners): void {
    const [first] = lot.parts as [Part];
    const isBatched = first.draw === "triangles" && lot.count >= (first.batchFrom ?? Infinity);
    if (isBatched) lot.batch ??= new Batch(first, this.group);
    const { batch } = lot;
    if (batch) batch.count = 0;
    const hasTwoSides = (first.material as Material).side === DoubleSide;
    for (let i = 0; i < lot.count; i++) {
      const part = lot.parts[i] as Part;
      const [owner, tint] = [lot.owners[i] as number, lot.tints[i]];
      const isPlaced = part.local || (this.unflip && part.isArt);
      const matrix = isPlaced ? this.matrixOf(part, matrices, owner).elements : matrices;
      const at = isPlaced ? 0 : owner * 16;
      // An instance that is mirrored would show its inside.
      const isMirrored = isBatched && !hasTwoSides && determinant(matrix, at) < 0;
      if (isMirrored && part.isSymmetric)
        for (let row = 0; row < 3; row++) this.#placed.elements[row] = -(matrix[row] as number);
      if (part.draw === "strokes") this.#stroke(part, this.#placed.fromArray(matrix, at), tint);
      else if (batch && isBatched && (!isMirrored || part.isSymmetric))
        batch.add(matrix, at, this.origin, part, tint, owner);
      else {
        const object = this.#singlesOf(part).add(matrix, at, tint, owner);
        pose?.(object, part, owner);
      }
    }
    batch?.commit(this.origin);
  }

  #singlesOf(part: Part): Singles {
    const singles = this.#singles.get(part) ?? new Singles(part, this.group);
    this.#singles.set(part, singles);
    return singles;
  }

  #stroke({ geometry, isWire }: Part, matrix: Matrix4, color: Color | undefined): void {
    const positions = geometry.getAttribute("position");
    const [from, to] = this.#ends;
    for (let i = 0; color && i + 1 < positions.count; i += 2) {
      from.fromBufferAttribute(positions, i).applyMatrix4(matrix);
      (isWire ? this.#wires : this.#strokes).add(
        from,
        to.fromBufferAttribute(positions, i + 1).applyMatrix4(matrix),
        color,
      );
    }
  }
}
