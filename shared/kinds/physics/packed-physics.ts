import { z } from "zod";
import { bodyIdSchema, integersSchema, nameSchema, optional } from "../../protocol/fields.ts";
import { lenient } from "../../protocol/lenient.ts";
import { protocolLimits } from "../../protocol/limits.ts";
import { lookSchema } from "../../world/looks.ts";
import { paintNames } from "../../world/paint.ts";
import { contactSchema, detailsShape, lensSchema } from "../physics.ts";
import { type BodyColumn, type BodyIdentity, bodyColumns } from "./body-frame.ts";

const { maxBodies, maxCameras, maxLooks, maxStepsPerBatch } = protocolLimits;
export const MAX_SLOTS = maxBodies + maxCameras;
/** A run of deltas may be this many decimal digits finer than its quantum. */
export const MAX_DIGITS = 4;

const quantumSchema = z.number().min(1e-9);
const quantaSchema = z.object({ position: quantumSchema, angle: quantumSchema, velocity: quantumSchema });
/** The index of a step in the batch. */
const atSchema = z.int().min(0);
const none = z.literal("");

export type Quanta = z.output<typeof quantaSchema>;
export const defaultQuanta: Quanta = { position: 0.001, angle: 0.001, velocity: 0.01 };
/** For a world whose unit is the pixel. */
export const pixelQuanta: Quanta = { position: 0.1, angle: 0.001, velocity: 1 };
const SCALE_QUANTUM = 0.001;

const columnSchema = z.object({
  /** Each as its distance from the one before. */
  slots: integersSchema,
  /** One for each slot and step. */
  deltas: integersSchema,
  /** For each slot, by how many decimal digits its deltas are finer than the quantum. */
  digits: integersSchema.optional(),
});

const detailsChangeSchema = z.object({
  at: atSchema,
  slot: atSchema.lt(MAX_SLOTS),
  ...detailsShape(optional),
  lens: lensSchema.optional(),
});

/** The changes of one field of the bodies' paint. Slots and values each stand as their distance from the one before. */
const paintChangesSchema = z
  .object({ slots: integersSchema, ats: integersSchema, deltas: integersSchema })
  .refine(({ slots, ats, deltas }) => ats.length === slots.length && deltas.length === slots.length, {
    error: "must hold one step and one delta for each slot",
  });

/** The packed form: a batch of steps, as changes to the batch before it or, in a keyframe, to an empty world. */
export const packedPhysicsSchema = z
  .object({
    packed: z.literal(1),
    key: z.boolean().optional(),
    quanta: quantaSchema.optional(),
    /** Each step's microseconds after the step before it; the first is counted from the message's `t`. */
    times: integersSchema.refine(
      (times) => times.length > 0 && times.length <= maxStepsPerBatch && times.every((us) => us >= 0),
      `must hold 1 to ${maxStepsPerBatch} times, none negative`,
    ),
    /** Each step's number less the one before it; the first is the number itself. */
    steps: integersSchema.optional(),
    /** The bodies that join the roster, in the next free slots. `""` is no shape, label or parent. */
    ids: z.array(bodyIdSchema).max(MAX_SLOTS).optional(),
    shapes: z.array(z.union([nameSchema, none])).optional(),
    labels: z.array(z.union([nameSchema, none])).optional(),
    parents: lenient(z.array(z.union([bodyIdSchema, none]))),
    /** Each delta is what is left after the move that the step before it predicts. */
    predicted: lenient(z.boolean()),
    /** Those that changed. */
    columns: z.partialRecord(z.enum(bodyColumns), columnSchema),
    /** Each replaces a slot's details, but for its paint, from its step on. */
    details: lenient(z.array(detailsChangeSchema)),
    paints: lenient(z.partialRecord(z.enum(paintNames), paintChangesSchema)),
    /** Each fills or, without `look`, empties one of the looks' slots from its step on. */
    looks: lenient(z.array(z.object({ at: atSchema, slot: atSchema.lt(maxLooks), look: lookSchema.optional() }))),
    contacts: z.array(contactSchema.extend({ at: atSchema })).optional(),
    /** A field that the game gave a body, and that the sender left out. */
    unshown: lenient(z.string()),
  })
  .check(({ value: { times, columns }, issues }) => {
    for (const [name, { slots, deltas, digits }] of Object.entries(columns)) {
      const refuse = (field: string, message: string): unknown =>
        issues.push({ code: "custom", path: ["columns", name, field], input: deltas, message });
      if (deltas.length !== slots.length * times.length) refuse("deltas", "must hold one delta for each slot and step");
      if (digits?.some((one) => one < 0 || one > MAX_DIGITS)) refuse("digits", `must be from 0 to ${MAX_DIGITS}`);
    }
  });

export type PackedPhysics = z.output<typeof packedPhysicsSchema>;

/** How many integer steps make one unit of a column. A quaternion's part moves half as far as its angle. */
export function stepsPerUnit(column: BodyColumn, quanta: Quanta): number {
  if (column === "form") return 1;
  if (column === "angle") return 1 / quanta.angle;
  if (column.startsWith("q")) return 2 / quanta.angle;
  if (column.startsWith("s")) return 1 / SCALE_QUANTUM;
  return 1 / (column.startsWith("v") ? quanta.velocity : quanta.position);
}

/** The session time of each step of a batch whose message has time `t`. */
export function stepTimes(batch: PackedPhysics, t: number): number[] {
  let us = 0;
  return batch.times.map((deltaUs) => {
    us += deltaUs;
    return us === 0 ? t : Math.round(t * 1000 + us) / 1000;
  });
}

/** The bodies that join the roster in a batch. */
export const joinedBodies = ({ ids = [], shapes, labels, parents }: PackedPhysics): BodyIdentity[] =>
  ids.map((id, i) => ({
    id,
    shape: shapes?.[i] || undefined,
    label: labels?.[i] || undefined,
    parent: parents?.[i] === "" ? undefined : parents?.[i],
  }));

/**
 * The move that a predicted batch expects at a step: the move before it, at the same speed. A first move from 0 is
 * most likely a body's arrival, which predicts nothing.
 */
export function predictedMove(lastMove: number, first: number, step: number, times: readonly number[]): number {
  if (step === 0 || (step === 1 && first === 0)) return 0;
  const pace = step > 1 && times[step - 1] ? (times[step] as number) / (times[step - 1] as number) : 1;
  return Math.round(lastMove * (pace > 0.25 && pace < 4 ? pace : 1));
}
