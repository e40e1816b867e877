// The form of the files in conformance/cases/. docs/conformance-cases.md says what each part means.
import { z } from "zod";
import { jsonObjectSchema } from "../../shared/protocol/fields.ts";
import { linkStates, termsSchema } from "./broker-terms.ts";
import { type RuleName, rules } from "./rules.ts";
import { givenKinds, type Subject, subjects } from "./subjects.ts";

// biome-ignore format: a plain list
export const features = [
  "heartbeat", "token", "envelope", "board", "scene", "physics", "world", "non-finite", "watch", "draw", "profile",
  "screen", "packed", "config", "pending-config", "stored-config", "commands", "dedupes", "stored-commands", "backlog",
  "stored-backlog", "bounded-backlog", "assets", "offers", "stored-assets", "lesser-broker", "mqtt5", "detail",
] as const;
export type Feature = (typeof features)[number];

const featureSchema = z.enum(features);
const ruleSchema = z.enum(Object.keys(rules) as RuleName[]);
/** `when` leaves the step out for a client that lacks the feature. */
const step = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.strictObject({ ...shape, when: featureSchema.optional() });

const expectationSchema = step({
  expect: z.enum(Object.keys(subjects) as Subject[]),
  /** Only what has come since the runner last acted counts, repeats included. */
  fresh: z.literal(true).optional(),
  last: jsonObjectSchema.optional(),
  some: jsonObjectSchema.optional(),
  /** How many must be like `some`. */
  times: z.int().min(1).optional(),
  all: z.array(jsonObjectSchema).optional(),
}).refine(({ last, some, all }) => [last, some, all].filter(Boolean).length === 1, "needs one of last, some and all");
export type Expectation = z.output<typeof expectationSchema>;

const stepSchema = z.union([
  step({ start: jsonObjectSchema }),
  step({ order: jsonObjectSchema, times: z.int().min(1).optional(), answer: jsonObjectSchema.optional() }),
  step({ end: z.enum(["close", "kill"]) }),
  step({ link: z.enum(linkStates) }),
  step({ console: z.enum(["answers", "silent"]) }),
  step({
    down: z.enum(["config", "command", "detail"]),
    payload: z.union([jsonObjectSchema, z.string()]),
    retain: z.literal(true).optional(),
  }),
  step({ waitMs: z.int().min(1) }),
  step({ await: ruleSchema }),
  step({ check: ruleSchema }),
  step({ arrives: z.enum(givenKinds) }),
  expectationSchema,
]);
export type Step = z.output<typeof stepSchema>;

export const caseSchema = z.strictObject({
  name: z.string().regex(/^[a-z0-9-]+\/[a-z0-9.-]+$/),
  /** What the protocol asks, in one sentence. */
  rule: z.string(),
  needs: z.array(featureSchema).default([]),
  broker: termsSchema.prefault({}),
  steps: z.array(stepSchema).min(1),
});
export type Case = z.output<typeof caseSchema>;
