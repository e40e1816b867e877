import { z } from "zod";
import { nameSchema, optional, rotationSchema, vectorSchema } from "../fields.ts";
import { protocolLimits } from "../limits.ts";

export const bodyIdSchema = z.union([z.number(), nameSchema], { error: "must be a number or a string" });

const bodySchema = z.object({
  id: bodyIdSchema,
  shape: optional(nameSchema),
  label: optional(nameSchema),
  position: vectorSchema,
  /** Radians about Z, for 2D. */
  angle: optional(z.number()),
  rotation: rotationSchema,
  velocity: optional(vectorSchema),
});

export const contactSchema = z.object({
  a: optional(bodyIdSchema),
  b: optional(bodyIdSchema),
  point: optional(vectorSchema),
  impulse: optional(z.number()),
});

/** The plain form: one step, all bodies. */
export const physicsSchema = z.object({
  step: optional(z.int()),
  bodies: z.array(bodySchema).max(protocolLimits.maxBodies),
  contacts: optional(z.array(contactSchema)),
});

export type Physics = z.output<typeof physicsSchema>;
export type Body = z.output<typeof bodySchema>;
export type Contact = z.output<typeof contactSchema>;
