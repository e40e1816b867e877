import { z } from "zod";
import { integersSchema, nameSchema } from "../fields.ts";
import { bodyIdSchema, contactSchema } from "../kinds/physics.ts";
import { protocolLimits } from "../limits.ts";
import { BODY_STRIDE, type BodyColumn, type BodyFrame, bodyColumns } from "./body-frame.ts";

const { maxBodies, maxStepsPerBatch } = protocolLimits;
const quantumSchema = z.number().min(1e-9);
const quantaSchema = z.object({ position: quantumSchema, angle: quantumSchema, velocity: quantumSchema });

export type Quanta = z.output<typeof quantaSchema>;
export const defaultQuanta: Quanta = { position: 0.001, angle: 0.001, velocity: 0.01 };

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
    /** The bodies that join the roster, in the next free slots. `""` is no shape or label. */
    ids: z.array(bodyIdSchema).max(maxBodies).optional(),
    shapes: z.array(z.union([nameSchema, z.literal("")])).optional(),
    labels: z.array(z.union([nameSchema, z.literal("")])).optional(),
    /** For each column that changed: the slots, each as its distance from the one before, and a delta a step for each. */
    columns: z.partialRecord(z.enum(bodyColumns), z.object({ slots: integersSchema, deltas: integersSchema })),
    /** `at` is the index of the contact's step in the batch. */
    contacts: z.array(contactSchema.extend({ at: z.int().min(0) })).optional(),
  })
  .check(({ value: { times, columns }, issues }) => {
    for (const [name, { slots, deltas }] of Object.entries(columns)) {
      if (deltas.length === slots.length * times.length) continue;
      const message = "must hold one delta for each slot and step";
      issues.push({ code: "custom", path: ["columns", name, "deltas"], input: deltas, message });
    }
  });

export type PackedPhysics = z.output<typeof packedPhysicsSchema>;

/** How many integer steps make one unit of a column. A quaternion's part moves half as far as its angle. */
export function stepsPerUnit(column: BodyColumn, quanta: Quanta): number {
  if (column === "form") return 1;
  if (column === "angle") return 1 / quanta.angle;
  if (column.startsWith("q")) return 2 / quanta.angle;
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

/**
 * The steps of a batch. `before` is the last step of the batch before it, and absent for a keyframe.
 * A batch that does not fit the roster before it has no steps.
 */
export function unpackPhysics(batch: PackedPhysics, t: number, before?: BodyFrame): BodyFrame[] {
  const joined = (batch.ids ?? []).map((id, i) => ({
    id,
    shape: batch.shapes?.[i] || undefined,
    label: batch.labels?.[i] || undefined,
  }));
  const roster = before && joined.length === 0 ? before.roster : [...(before?.roster ?? []), ...joined];
  if (roster.length > maxBodies) return [];

  let step = 0;
  const frames = stepTimes(batch, t).map((stepT, i) => {
    step += batch.steps?.[i] ?? 0;
    const values = new Float64Array(roster.length * BODY_STRIDE);
    if (before) values.set(before.values);
    const contacts = (batch.contacts ?? []).flatMap(({ at, ...contact }) => (at === i ? [contact] : []));
    return { t: stepT, step: batch.steps && step, roster, values, contacts };
  });

  for (const [offset, column] of bodyColumns.entries()) {
    const { slots = [], deltas = [] } = batch.columns[column] ?? {};
    const scale = stepsPerUnit(column, batch.quanta ?? defaultQuanta);
    let slot = 0;
    let next = 0;
    for (const distance of slots) {
      slot += distance;
      if (slot < 0 || slot >= roster.length) return [];
      const at = slot * BODY_STRIDE + offset;
      let quantised = Math.round((before?.values[at] ?? 0) * scale);
      for (const { values } of frames) {
        quantised += deltas[next++] ?? 0;
        values[at] = quantised / scale;
      }
    }
  }
  return frames;
}
