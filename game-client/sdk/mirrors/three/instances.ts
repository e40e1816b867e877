import type { InstancedMesh, Mesh } from "three";
import type { LiveLook } from "../live-looks.ts";
import type { MirrorContext } from "./context.ts";
import { listInstances, type Range } from "./instance-lists.ts";
import { SentPose } from "./poses.ts";
import { instancesStamp, shapeLook } from "./shapes.ts";

/** Up to this many, instances are bodies. More are sent as one asset, unless they keep changing. */
const MAX_STILL_BODIES = 256;
const RESTLESS = { changes: 3, withinMs: 1500 };
/** Instances leave this much room for the game's other bodies. */
const RESERVED_BODIES = 10_000;
const WHOLE: Range = { start: 0, count: 0 };

const srgbByte = (linear = 0): number =>
  Math.round(255 * Math.min(1, Math.max(0, linear < 0.0031308 ? linear * 12.92 : 1.055 * linear ** (1 / 2.4) - 0.055)));

class Instance extends SentPose {
  handle = -1;
  shape?: LiveLook;
  start = -1;
  count = -1;
  tint = Number.NaN;
}

/** The instances of an `InstancedMesh` or a `BatchedMesh`, as bodies. */
export class Instances {
  readonly #context: MirrorContext;
  readonly #mesh: InstancedMesh;
  readonly #bodies: (Instance | undefined)[] = [];
  /** The `instancesStamp` that was last seen, and the last that was sent in full. A `BatchedMesh` has none. */
  #seen = Number.NaN;
  #sent = Number.NaN;
  #changeTimes: number[] = [];
  #isRestless = false;
  #areBodies = false;
  #next = 0;

  constructor(context: MirrorContext, mesh: Mesh) {
    this.#context = context;
    this.#mesh = mesh as InstancedMesh;
  }

  /** Whether the instances are sent as bodies instead of one asset. Call it in each step, before `update`. */
  areBodies(t: number): boolean {
    const { instanceMatrix, count } = this.#mesh;
    if (!instanceMatrix) return true;
    if (instancesStamp(this.#mesh) === this.#seen) return this.#areBodies;
    this.#seen = instancesStamp(this.#mesh);
    this.#changeTimes = [...this.#changeTimes.filter((old) => t - old < RESTLESS.withinMs), t].slice(
      -RESTLESS.changes - 1,
    );
    this.#isRestless ||= this.#changeTimes.length > RESTLESS.changes;
    const fits = count - this.#bodies.length < this.#context.writer.roomForBodies - RESERVED_BODIES;
    this.#areBodies = count <= MAX_STILL_BODIES || (fits && (this.#isRestless || !this.#context.art));
    return this.#areBodies;
  }

  /** Returns false if the time ran out first. `isNewShape` says that the mesh is drawn in another way now. */
  update(groupOrder: number, isNewShape: boolean, hasTime: () => boolean): boolean {
    const { writer } = this.#context;
    if (isNewShape) for (const body of this.#bodies) if (body) body.start = -1;
    if (!isNewShape && this.#sent === this.#seen) return true;
    const { count, matrices, colors, colorStride, rangeOf } = listInstances(this.#mesh);
    this.#sent = Number.NaN;
    this.removeFrom(count);
    const shapes = new Map<Range, LiveLook>();
    for (let done = 0; done < count; done++) {
      // Resume where the last step stopped, so that every instance gets a turn when there are too many for one step.
      const i = (this.#next + done) % count;
      if (done % 256 === 255 && !hasTime()) {
        this.#next = i;
        return false;
      }
      const range = rangeOf ? rangeOf(i) : WHOLE;
      if (!range) this.#remove(i);
      if (!range || (!this.#bodies[i] && writer.roomForBodies <= 0)) continue;
      const body = this.#bodies[i] ?? new Instance();
      this.#bodies[i] = body;
      if (body.start !== range.start || body.count !== range.count) {
        const part = rangeOf && ([range.start, range.count] as [number, number]);
        const shape =
          shapes.get(range) ??
          shapeLook(this.#context, this.#mesh, "triangles", { groupOrder, instanced: true, range: part });
        shapes.set(range, shape);
        this.#reshape(body, i, range, shape);
      }
      if (body.take(matrices, i * 16)) writer.move(body.handle, body.pose, true, 0);
      if (colors) this.#tint(body, colors, i * colorStride);
    }
    this.#sent = this.#seen;
    return true;
  }

  removeFrom(first: number): void {
    for (let i = first; i < this.#bodies.length; i++) this.#remove(i);
    this.#bodies.length = Math.min(first, this.#bodies.length);
    if (first === 0) this.#sent = Number.NaN;
  }

  #reshape(body: Instance, index: number, { start, count }: Range, shape: LiveLook): void {
    const { writer, looks } = this.#context;
    looks.hold(shape);
    looks.release(body.shape);
    Object.assign(body, { start, count, shape });
    const identity = { id: `${this.#mesh.id}:${index}`, parent: this.#mesh.id, shape: shape.name };
    if (body.handle < 0) body.handle = writer.join(identity);
    else writer.identify(body.handle, identity);
  }

  #remove(index: number): void {
    const body = this.#bodies[index];
    if (!body) return;
    this.#bodies[index] = undefined;
    this.#context.writer.leave(body.handle);
    this.#context.looks.release(body.shape);
  }

  #tint(body: Instance, colors: ArrayLike<number>, at: number): void {
    const tint = (colors[at] ?? 0) + (colors[at + 1] ?? 0) * 1e3 + (colors[at + 2] ?? 0) * 1e6;
    if (tint === body.tint) return;
    body.tint = tint;
    const rgb = (srgbByte(colors[at]) << 16) | (srgbByte(colors[at + 1]) << 8) | srgbByte(colors[at + 2]);
    this.#context.writer.detail(body.handle, { color: `#${rgb.toString(16).padStart(6, "0")}` });
  }
}
