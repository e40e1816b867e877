import { z } from "zod";
import { sessionTimeSchema } from "../protocol/envelope.ts";
import { jsonObjectSchema, nameSchema, optional } from "../protocol/fields.ts";
import { lenient } from "../protocol/lenient.ts";
import { protocolLimits } from "../protocol/limits.ts";
import { codeRunSchema } from "./profile/code-run.ts";

/** Bounded as a time is, since durations add up to times. */
const durationSchema = sessionTimeSchema;

const zoneSchema = z.object({
  name: nameSchema,
  /** Milliseconds into the frame. Without it, a zone follows its last sibling or begins with its parent. */
  start: optional(z.number()),
  ms: durationSchema,
  depth: optional(z.int().min(0).max(protocolLimits.maxZoneDepth)),
  thread: optional(nameSchema),
});

const countersSchema = jsonObjectSchema.check(({ value, issues }) => {
  for (const [name, count] of Object.entries(value)) {
    if (Number.isFinite(count) || count === null || count === "") continue;
    issues.push({ code: "custom", path: [name], input: count, message: "must be a number" });
  }
});

const frameSchema = z.object({
  t: optional(sessionTimeSchema),
  ms: durationSchema,
  cpuMs: optional(durationSchema),
  gpuMs: optional(durationSchema),
  zones: optional(z.array(zoneSchema)),
  counters: optional(countersSchema),
});

/** Time in which the game drew nothing because it was hidden or suspended. */
export const pauseSchema = z.object({ t: sessionTimeSchema, ms: durationSchema, reason: optional(nameSchema) });

/** The plain form. */
export const profileSchema = z.object({
  frames: z.array(frameSchema),
  pauses: optional(z.array(pauseSchema)),
  code: lenient(codeRunSchema),
  /** The device holds these frames' zones back. */
  summary: lenient(z.boolean()),
});

export type Profile = z.output<typeof profileSchema>;
export type Pause = z.output<typeof pauseSchema>;
