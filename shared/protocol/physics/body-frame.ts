import type { Body, Contact, Physics } from "../kinds/physics.ts";

/** The numbers of one body, in the order in which they stand in `BodyFrame.values`. */
export const bodyColumns = ["form", "x", "y", "z", "angle", "qx", "qy", "qz", "qw", "vx", "vy", "vz"] as const;
export type BodyColumn = (typeof bodyColumns)[number];
export const BODY_STRIDE = bodyColumns.length;

/** Where each group of numbers begins within a body's stride. */
export const Offset = { form: 0, position: 1, angle: 4, rotation: 5, velocity: 9 } as const;

/** The bits of `form`, which says what a body has at this step. 0 means that the body is not there. */
export const Form = { present: 1, z: 2, angle: 4, rotation: 8, velocity: 16, velocityZ: 32 } as const;

export type BodyIdentity = Pick<Body, "id" | "shape" | "label">;

/** One physics step as a table, which both wire forms decode to. */
export interface BodyFrame {
  t: number;
  step?: number;
  /** Who stands in each slot. Frames share this array until a body joins or a keyframe comes. */
  roster: readonly BodyIdentity[];
  /** `BODY_STRIDE` numbers a slot, in metres, radians and metres a second. */
  values: Float64Array;
  contacts: readonly Contact[];
}

/** Writes a body's numbers at `values[at]` onwards, without allocating. */
export function writeBody({ position, angle, rotation, velocity }: Body, values: Float64Array, at: number): void {
  values[at] =
    Form.present |
    (position.z == null ? 0 : Form.z) |
    (angle == null ? 0 : Form.angle) |
    (rotation && (rotation.w !== 0 || rotation.x !== 0 || rotation.y !== 0 || rotation.z !== 0) ? Form.rotation : 0) |
    (velocity ? Form.velocity : 0) |
    (velocity?.z == null ? 0 : Form.velocityZ);
  values[at + 1] = position.x;
  values[at + 2] = position.y;
  values[at + 3] = position.z ?? 0;
  values[at + 4] = angle ?? 0;
  values[at + 5] = rotation?.x ?? 0;
  values[at + 6] = rotation?.y ?? 0;
  values[at + 7] = rotation?.z ?? 0;
  values[at + 8] = rotation?.w ?? 0;
  values[at + 9] = velocity?.x ?? 0;
  values[at + 10] = velocity?.y ?? 0;
  values[at + 11] = velocity?.z ?? 0;
}

/** The body in a slot, in the plain form, if it is there at this step. */
export function readBody(frame: BodyFrame, slot: number): Body | undefined {
  const at = (offset: number): number => frame.values[slot * BODY_STRIDE + offset] ?? 0;
  const form = at(Offset.form);
  const identity = frame.roster[slot];
  if (!identity || !(form & Form.present)) return undefined;
  const body: Body = { ...identity, position: { x: at(1), y: at(2) } };
  if (form & Form.z) body.position.z = at(3);
  if (form & Form.angle) body.angle = at(4);
  if (form & Form.rotation) body.rotation = { x: at(5), y: at(6), z: at(7), w: at(8) };
  if (form & Form.velocity) body.velocity = { x: at(9), y: at(10) };
  if (body.velocity && form & Form.velocityZ) body.velocity.z = at(11);
  return body;
}

export function toBodyFrame({ step, bodies, contacts = [] }: Physics, t: number): BodyFrame {
  const values = new Float64Array(bodies.length * BODY_STRIDE);
  for (const [slot, body] of bodies.entries()) writeBody(body, values, slot * BODY_STRIDE);
  return { t, step, roster: bodies.map(({ id, shape, label }) => ({ id, shape, label })), values, contacts };
}

export function toPlainPhysics(frame: BodyFrame): Physics {
  const bodies = frame.roster.flatMap((_, slot) => readBody(frame, slot) ?? []);
  return { step: frame.step, bodies, contacts: [...frame.contacts] };
}
