import type { BufferGeometry, Light, Material, Mesh, Object3D } from "three";
import type { BodyState } from "../../../../shared/kinds/physics.ts";
import { protocolLimits } from "../../../../shared/protocol/limits.ts";
import { stateOf } from "../../../../shared/world/state.ts";
import type { LiveLook } from "../live-looks.ts";
import { has, type MirrorContext } from "./context.ts";
import { Instances } from "./instances.ts";
import { lightLook } from "./lights.ts";
import { SentPose } from "./poses.ts";
import { drawOf, shapeLook } from "./shapes.ts";

/** One step's walk through a scene. */
export interface Walk {
  t: number;
  number: number;
  hasTime(): boolean;
  /** Something was put off for want of time. */
  isPartial: boolean;
  /** Absent if the game wants none sent. */
  stateSource?: (object: Object3D) => object | undefined;
  /** The camera and its ancestors, and the camera's matrix. */
  rig: Set<Object3D>;
  eye: readonly number[];
}

const scaleOf = ({ elements: e }: Object3D["matrixWorld"]): number =>
  Math.sqrt(e[0] * e[0] + e[1] * e[1] + e[2] * e[2]);

/** How many extra digits a pose needs. An error shows more under a scaled parent, and on an object that looks large. */
function digitsOf(object: Object3D, { rig, eye }: Walk): number {
  if (rig.has(object)) return 2;
  const { matrixWorld, parent, geometry } = object as Mesh;
  let squared = 0;
  for (let i = 12; i < 15; i++) squared += ((matrixWorld.elements[i] as number) - (eye[i] as number)) ** 2;
  const radius = (geometry?.boundingSphere?.radius ?? 0) * scaleOf(matrixWorld);
  const size = Math.max(parent ? scaleOf(parent.matrixWorld) : 1, radius) / Math.sqrt(squared);
  return size > 30 ? 2 : size > 3 ? 1 : 0;
}

const isSameList = (a: unknown, b: unknown): boolean =>
  Array.isArray(a) && Array.isArray(b) && a.length === b.length && a.every((one, i) => one === b[i]);

const roundWeight = (weight: number): number => Math.round(weight * 1000) / 1000;

/** One of the game's objects, and what the twin was last told of it. */
export class MirroredObject {
  readonly object: Object3D;
  readonly isGroup: boolean;
  /** The children in the object's own order, as they were last seen. */
  readonly children: (MirroredObject | undefined)[] = [];
  /** The last walk that met it, and -1 once it is removed. */
  walked = 0;
  readonly #context: MirrorContext;
  readonly #draw: ReturnType<typeof drawOf>;
  readonly #instances?: Instances;
  readonly #sent = new SentPose();
  #handle = -1;
  #parent?: MirroredObject;
  #name = "";
  #visible = true;
  #shape?: LiveLook;
  #geometry?: BufferGeometry;
  #material?: Material | Material[];
  #drawn = Number.NaN;
  #state?: BodyState;
  #morphs?: number[];

  constructor(context: MirrorContext, object: Object3D) {
    this.object = object;
    this.isGroup = has(object, "isGroup");
    this.#context = context;
    this.#draw = drawOf(object);
    if (has(object, "isInstancedMesh") || has(object, "isBatchedMesh"))
      this.#instances = new Instances(context, object as Mesh);
    if (has(object, "isLight")) this.#setShape(lightLook(context, object as Light));
  }

  update(parent: MirroredObject | undefined, groupOrder: number, walk: Walk): void {
    const { object } = this;
    const { writer } = this.#context;
    const shape = this.#shape;
    const isNewShape = this.#draw !== undefined && this.#reshape(groupOrder, walk);
    if (this.#handle < 0 || parent !== this.#parent || object.name !== this.#name || shape !== this.#shape) {
      this.#parent = parent;
      this.#name = object.name;
      const identity = { id: object.id, label: object.name, shape: this.#shape?.name, parent: parent?.object.id };
      if (this.#handle < 0) this.#handle = writer.join(identity);
      else writer.identify(this.#handle, identity);
    }
    const visible = object.visible !== false;
    if (this.#sent.take(this.#matrixUnder(parent).elements) || visible !== this.#visible) {
      this.#visible = visible;
      writer.move(this.#handle, this.#sent.pose, visible, digitsOf(object, walk));
    }
    const state = walk.stateSource && stateOf(walk.stateSource(object), this.#state);
    const morphs = this.#draw && this.#morphsNow();
    if (state !== this.#state || morphs !== this.#morphs) {
      this.#state = state;
      this.#morphs = morphs;
      writer.detail(this.#handle, state || morphs ? { state, morphs } : undefined);
    }
    if (this.#instances && !this.#shape && !this.#instances.update(groupOrder, isNewShape, walk.hasTime))
      walk.isPartial = true;
  }

  remove(): void {
    this.walked = -1;
    this.#instances?.removeFrom(0);
    this.#setShape(undefined);
    if (this.#handle >= 0) this.#context.writer.leave(this.#handle);
  }

  /** The scene itself is not a body, so its children use their world matrix. */
  #matrixUnder(parent: MirroredObject | undefined): Object3D["matrix"] {
    const { matrix, matrixWorld, matrixWorldAutoUpdate } = this.object;
    if (!parent) return matrixWorld;
    return matrixWorldAutoUpdate === false ? parent.object.matrixWorld.clone().invert().multiply(matrixWorld) : matrix;
  }

  #setShape(shape: LiveLook | undefined): void {
    this.#context.looks.hold(shape);
    this.#context.looks.release(this.#shape);
    this.#shape = shape;
  }

  /** Returns whether it is drawn in another way than before. */
  #reshape(groupOrder: number, walk: Walk): boolean {
    const mesh = this.object as Mesh;
    const { geometry, material } = mesh;
    const hasBodies = this.#instances?.areBodies(walk.t);
    const flags = (mesh.castShadow ? 1 : 0) + (mesh.receiveShadow ? 2 : 0) + (hasBodies ? 4 : 0);
    const drawn = flags + mesh.layers.mask * 8 + mesh.renderOrder * 0.37 + groupOrder * 0.0113;
    const isSame = material === this.#material || isSameList(material, this.#material);
    if (isSame && geometry === this.#geometry && drawn === this.#drawn) return false;
    if (this.#handle >= 0 && !walk.hasTime()) {
      walk.isPartial = true;
      return false;
    }
    this.#geometry = geometry;
    this.#material = Array.isArray(material) ? [...material] : material;
    this.#drawn = drawn;
    const draw = geometry?.attributes && material && !hasBodies ? this.#draw : undefined;
    this.#setShape(draw && shapeLook(this.#context, mesh, draw, { groupOrder, copies: hasBodies === false }));
    if (!hasBodies) this.#instances?.removeFrom(0);
    return true;
  }

  /** The current morph weights. Returns the last array itself if none has changed. */
  #morphsNow(): number[] | undefined {
    const weights = (this.object as Mesh).morphTargetInfluences;
    if (!weights?.length) return undefined;
    const isSame = this.#morphs?.every((weight, i) => weight === roundWeight(weights[i] ?? 0));
    return isSame ? this.#morphs : weights.slice(0, protocolLimits.maxMorphs).map(roundWeight);
  }
}
