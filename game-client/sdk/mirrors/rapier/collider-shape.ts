import type { ArtQueue } from "../art/art-queue.ts";
import type { RawArt, Sliced } from "../art/raw-art.ts";
import { colliderGeometry, isPlain, weightOf } from "./collider-geometry.ts";
import { colliderMesh } from "./collider-mesh.ts";
import { type Entry, type MirroredScene, WEIGHTS } from "./mirrored-scene.ts";
import { type RapierCollider, type RapierShape, ShapeType } from "./rapier-types.ts";

export interface ShapeOutlets {
  scene: MirroredScene;
  art(): ArtQueue;
}

/**
 * The shape that Rapier really simulates. `collider.shape` is only a cache of what the game passed in, such as a radius
 * from before `setRadius`. The cache is cleared on a copy, so that the game's collider is left alone.
 */
function trueShape(collider: RapierCollider): RapierShape {
  const copy: RapierCollider = Object.assign(Object.create(Object.getPrototypeOf(collider)), collider);
  copy.clearShapeCache?.();
  const { shape } = copy;
  // Rapier 3D gives nothing back for a polyline, nor for a round cone before 0.20.
  const isBlank =
    shape.type === ShapeType.polyline ? !shape.vertices : shape.type === ShapeType.roundCone && !shape.radius;
  return isBlank ? collider.shape : shape;
}

/** A number that changes with whatever `setRadius` and similar calls can change. 0 for a shape without such fields. */
const sizeKey = ({ radius = 0, halfHeight = 0, borderRadius = 0, halfExtents: half }: RapierShape): number =>
  radius +
  halfHeight * Math.E +
  borderRadius * Math.PI +
  (half ? half.x * Math.LN2 + half.y * Math.SQRT2 + (half.z ?? 0) * 7.1 : 0);

const spellArrays = (_: string, value: unknown): unknown => (ArrayBuffer.isView(value) ? String(value) : value);

function* asArt(shape: RapierShape, is3d: boolean): Sliced<RawArt[]> {
  const { vertices, indices, corners } = yield* colliderMesh(shape, is3d);
  const position = { array: vertices, itemSize: 3, count: vertices.length / 3 };
  const index = { array: indices, itemSize: 1, count: indices.length };
  return [{ type: "arrays", arrays: { position }, index, lines: corners === 2 }];
}

/** Keeps one collider's shape in the scene. A heavy one goes as an asset, so that no later scene has to repeat it. */
export class ColliderShape {
  readonly #collider: RapierCollider;
  readonly #outlets: ShapeOutlets;
  readonly #color?: string;
  readonly #is3d: boolean;
  #cached?: RapierShape;
  #size = 0;
  #entry?: Entry;
  #reads = 0;

  constructor(collider: RapierCollider, outlets: ShapeOutlets, color: string | undefined, is3d: boolean) {
    this.#collider = collider;
    this.#outlets = outlets;
    this.#color = color;
    this.#is3d = is3d;
  }

  /** The shape's name in the scene. `thorough` also looks for the changes that are costly to find. */
  name(thorough: boolean): string | undefined {
    // An asset's shape is compared only when `thorough`, since after each `setVoxel` reading it copies every voxel.
    const isReplaced = (thorough || !this.#entry?.art) && this.#cached !== this.#collider.shape;
    if (isReplaced || (thorough && this.#size !== 0 && this.#size !== sizeKey(trueShape(this.#collider)))) this.#read();
    return this.#entry?.shape.name;
  }

  /** Call this if the collider has missed a step, since the scene may have dropped its shape. */
  forget(): void {
    this.#entry = this.#cached = undefined;
  }

  #read(): void {
    const { scene, art } = this.#outlets;
    const [color, is3d, isChange] = [this.#color, this.#is3d, this.#entry !== undefined];
    // Set this first, so that a shape which cannot be read fails once and not at every step.
    this.#cached = this.#collider.shape;
    const shape = trueShape(this.#collider);
    this.#size = sizeKey(shape);
    const weight = weightOf(shape, is3d);
    const key = weight <= WEIGHTS.heaviest && JSON.stringify([shape, color], spellArrays);
    if (key && isPlain(shape, is3d) && scene.hasRoomFor(key, weight)) {
      this.#entry = scene.entryOf(key, weight, () => ({ ...colliderGeometry(shape, is3d), color, collider: true }));
      return;
    }
    // Equal shapes share one asset. A shape that changes gets its own, so that the budget for changes limits it.
    const isShared = key && !isChange;
    const entry = scene.entryOf(isShared ? key : this, weight, () => ({ type: "polyline", points: [], color }));
    const source = { what: "A collider", copy: () => asArt(shape, is3d), essential: true };
    entry.art = art().of(entry, isShared ? 0 : ++this.#reads, scene, source);
    this.#entry = entry;
  }
}
