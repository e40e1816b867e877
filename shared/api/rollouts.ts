import { z } from "zod";
import { controlLimits } from "../config/limits.ts";
import { jsonObjectSchema, nameSchema } from "../protocol/fields.ts";
import { noteSchema } from "./config.ts";
import { endpoint } from "./endpoint.ts";

export const DEFAULT_STAGES = [10, 50, 100];

const planSchema = z.object({
  /** The layer to change; without a tag, the game's. */
  tag: nameSchema.optional(),
  /** The layer's new values, whole. */
  values: jsonObjectSchema,
  /** Percentages of the devices. 100 is added if it is missing. */
  stages: z
    .array(z.number().positive().max(100))
    .min(1)
    .max(20)
    .refine((stages) => stages.every((percent, i) => percent > (stages[i - 1] ?? 0)), "must rise, such as 10, 50, 100")
    .default(DEFAULT_STAGES),
  /** How long each stage is watched. */
  holdMs: z.number().min(1000).max(controlLimits.maxHoldMs).default(controlLimits.defaultHoldMs),
  /** Only an operator starts the next stage. It still rolls back by itself. */
  manual: z.boolean().default(false),
  note: noteSchema,
});

const startSchema = planSchema.extend({ baseVersion: z.int().min(0).optional() });
export type RolloutRequest = z.output<typeof startSchema>;

const groupSchema = z.object({
  devices: z.number(),
  /** Those that were online in this stage. */
  heard: z.number(),
  applied: z.number(),
  errors: z.number(),
  /** The mean of the devices' own p95 frame times. */
  p95Ms: z.number().optional(),
});
export type GroupHealth = z.output<typeof groupSchema>;

const rolloutSchema = planSchema.extend({
  game: z.string(),
  /** That of its first entry in the game's history. */
  number: z.number(),
  by: z.string(),
  before: jsonObjectSchema,
  state: z.enum(["running", "done", "rolledBack"]),
  /** An index into `stages`. */
  stage: z.number(),
  /** Unix milliseconds. */
  startedAt: z.number(),
  /** The stage ends `holdMs` after this. A restart, or changed devices that are away, put it off. */
  watchedSince: z.number(),
  /** Why it was rolled back, or what a running one lacks for its judgement. */
  reason: z.string().optional(),
  health: z.object({ changed: groupSchema, others: groupSchema }).optional(),
});
export type Rollout = z.output<typeof rolloutSchema>;

const PATH = "/api/rollouts/:game";

export const listRollouts = endpoint({
  method: "GET",
  path: PATH,
  summary: "A game's last rollouts, newest first. At most the first is running",
  response: z.array(rolloutSchema),
});

export const startRollout = endpoint({
  method: "POST",
  path: PATH,
  summary: "Changes the game's or a tag's layer in stages, and undoes the change if its devices do worse",
  body: startSchema,
  response: rolloutSchema,
});

export const advanceRollout = endpoint({
  method: "POST",
  path: `${PATH}/advance`,
  summary: "Starts the running rollout's next stage now, or finishes it after the last",
  response: rolloutSchema,
});

export const abortRollout = endpoint({
  method: "POST",
  path: `${PATH}/abort`,
  summary: "Rolls the running rollout back",
  response: rolloutSchema,
});
