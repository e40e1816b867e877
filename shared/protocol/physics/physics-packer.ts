import type { Contact, Physics } from "../kinds/physics.ts";
import { protocolLimits } from "../limits.ts";
import { BODY_STRIDE, type BodyFrame, type BodyIdentity, bodyColumns, toPlainPhysics } from "./body-frame.ts";
import { leaveOutNonFinite } from "./finite-frame.ts";
import { defaultQuanta, type PackedPhysics, type Quanta, stepsPerUnit } from "./packed-physics.ts";
import { Roster } from "./roster.ts";

const KEYFRAME_PERIOD_MS = 1000;
/** Up to here an integer survives the decoder's division and multiplication, and a difference of two is exact. */
const MAX_QUANTISED = 2 ** 50;

/** A `physics` payload, which needs only `session` and `seq` to be sent. */
export type PhysicsPayload = { t: number } & (PackedPhysics | Physics);

/** Turns a session's steps into payloads. They must be sent with consecutive `seq`s, in the order given. */
export class PhysicsPacker {
  /** How many non-finite values it has left out. */
  nonFinite = 0;
  readonly #quanta: Quanta;
  readonly #scales: Float64Array;
  #roster = new Roster();
  /** The quantised values after the last step, for the slots that the receiver knows. */
  #state = new Float64Array();
  #keyframeT = -Infinity;

  constructor(quanta: Quanta = defaultQuanta) {
    this.#quanta = quanta;
    this.#scales = Float64Array.from(bodyColumns, (column) => stepsPerUnit(column, quanta));
  }

  /** Usually one payload. A step too large to quantise goes by itself in the plain form. Changes the frames. */
  pack(frames: readonly BodyFrame[]): PhysicsPayload[] {
    const payloads: PhysicsPayload[] = [];
    let batch: BodyFrame[] = [];
    const endBatch = (): void => {
      if (batch.length > 0) payloads.push(...this.#packBatch(batch));
      batch = [];
    };
    for (const frame of frames) {
      this.nonFinite += leaveOutNonFinite(frame);
      if (this.#fitsIntegers(frame)) {
        if (!continues(batch, frame)) endBatch();
        batch.push(frame);
      } else {
        endBatch();
        payloads.push({ t: frame.t, ...toPlainPhysics(frame) });
        this.#keyframeT = -Infinity;
      }
    }
    endBatch();
    return payloads;
  }

  #fitsIntegers({ values, step = 0 }: BodyFrame): boolean {
    const most = MAX_QUANTISED / Math.max(...this.#scales);
    for (let i = 0; i < values.length; i++) if (Math.abs(values[i] ?? 0) > most) return false;
    return Math.abs(step) <= MAX_QUANTISED;
  }

  #packBatch(frames: BodyFrame[]): PhysicsPayload[] {
    const t = frames[0]?.t ?? 0;
    const key = t < this.#keyframeT || t - this.#keyframeT >= KEYFRAME_PERIOD_MS;
    if (key) {
      this.#roster = new Roster();
      this.#state = new Float64Array();
      this.#keyframeT = t;
    }
    const slots = frames.map((frame) => this.#roster.slotsOf(frame.roster));
    const { members } = this.#roster;
    if (members.length > protocolLimits.maxBodies && !(key && frames.length === 1)) {
      // Bodies that have gone still hold slots. Only a keyframe frees them.
      this.#keyframeT = -Infinity;
      return key ? frames.flatMap((frame) => this.#packBatch([frame])) : this.#packBatch(frames);
    }

    const joined = members.slice(this.#state.length / BODY_STRIDE);
    const before = new Float64Array(members.length * BODY_STRIDE);
    before.set(this.#state);
    const states = [before];
    for (const [i, frame] of frames.entries()) states.push(this.#quantise(frame, slots[i] ?? [], states[i] ?? before));
    this.#state = states.at(-1) ?? before;

    const contacts = frames.flatMap((frame, at) => frame.contacts.map((one) => ({ at, ...this.#roundContact(one) })));
    const isDefault = JSON.stringify(this.#quanta) === JSON.stringify(defaultQuanta);
    const payload: PhysicsPayload = {
      t,
      packed: 1,
      key: key || undefined,
      quanta: isDefault ? undefined : this.#quanta,
      times: differences(frames.map((frame) => Math.round((frame.t - t) * 1000))),
      steps: frames[0]?.step === undefined ? undefined : differences(frames.map((frame) => frame.step ?? 0)),
      ids: joined.length > 0 ? joined.map((body) => body.id) : undefined,
      shapes: namesOf(joined, "shape"),
      labels: namesOf(joined, "label"),
      columns: changedColumns(states),
      contacts: contacts.length > 0 ? contacts : undefined,
    };
    return [payload];
  }

  /** A body that is not there keeps its numbers, so that only its `form` changes. */
  #quantise({ values }: BodyFrame, slots: ArrayLike<number>, before: Float64Array): Float64Array<ArrayBuffer> {
    const state = before.slice();
    const scales = this.#scales;
    for (let at = 0; at < state.length; at += BODY_STRIDE) state[at] = 0;
    for (let i = 0; i < slots.length; i++) {
      const from = i * BODY_STRIDE;
      const to = (slots[i] ?? 0) * BODY_STRIDE;
      if (values[from] === 0) continue;
      for (let c = 0; c < BODY_STRIDE; c++) state[to + c] = Math.round((values[from + c] ?? 0) * (scales[c] ?? 1));
    }
    return state;
  }

  #roundContact({ a, b, point, impulse }: Contact): Contact {
    const roundTo = (value: number, scale: number): number =>
      Math.abs(value * scale) < MAX_QUANTISED ? Math.round(value * scale) / scale : value;
    const metres = (value: number): number => roundTo(value, 1 / this.#quanta.position);
    return { a, b, point: point && { x: metres(point.x), y: metres(point.y), z: point.z && metres(point.z) }, impulse };
  }
}

function continues(batch: readonly BodyFrame[], next: BodyFrame): boolean {
  const [first = next] = batch;
  return (
    batch.length < protocolLimits.maxStepsPerBatch &&
    next.t >= (batch.at(-1) ?? next).t &&
    next.t - first.t < KEYFRAME_PERIOD_MS &&
    (next.step === undefined) === (first.step === undefined)
  );
}

const differences = (values: number[]): number[] => values.map((value, i) => value - (values[i - 1] ?? 0));

const namesOf = (bodies: BodyIdentity[], field: "shape" | "label"): string[] | undefined =>
  bodies.some((body) => body[field]) ? bodies.map((body) => body[field] ?? "") : undefined;

/** `states` holds the quantised values before the batch and after each of its steps. */
function changedColumns([before = new Float64Array(), ...steps]: Float64Array[]): PackedPhysics["columns"] {
  const changed = new Uint8Array(before.length);
  for (const state of steps) for (let at = 0; at < state.length; at++) if (state[at] !== before[at]) changed[at] = 1;

  const columns: PackedPhysics["columns"] = {};
  for (const [offset, name] of bodyColumns.entries()) {
    const slots: number[] = [];
    const deltas: number[] = [];
    for (let at = offset; at < changed.length; at += BODY_STRIDE) {
      if (!changed[at]) continue;
      slots.push((at - offset) / BODY_STRIDE);
      let last = before[at] ?? 0;
      for (const state of steps) {
        const value = state[at] ?? 0;
        deltas.push(value - last);
        last = value;
      }
    }
    if (slots.length > 0) columns[name] = { slots: differences(slots), deltas };
  }
  return columns;
}
