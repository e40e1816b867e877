import { z } from "zod";
import { sessionTimeSchema } from "../protocol/envelope.ts";
import { nameSchema } from "../protocol/fields.ts";
import { endpoint } from "./endpoint.ts";

export const verdictLimits = { maxTextChars: 4000, maxListedUnchecked: 20 };

const textSchema = z.string().max(verdictLimits.maxTextChars);

/** A message of the session, and what the referee says about it. */
const findingSchema = z.object({
  kind: nameSchema,
  seq: z.int().min(0).optional(),
  t: sessionTimeSchema,
  reason: textSchema,
});

const verdictSchema = z.object({
  /** `incomplete`: nothing breaks the rules, but some of it, or all, could not be checked. */
  outcome: z.enum(["honest", "incomplete", "diverged"]),
  /** The name of the referee's module, or of the bundled game. */
  referee: nameSchema,
  /** The session time up to which it was read. A session that goes on has not been checked past it. */
  untilT: sessionTimeSchema,
  checked: z.int().min(0),
  uncheckedCount: z.int().min(0),
  /** The first of them. */
  unchecked: z.array(findingSchema).max(verdictLimits.maxListedUnchecked),
  /** The first message that the rules cannot produce. `expected` and `actual` are lines for a monospaced font. */
  divergence: findingSchema.extend({ expected: textSchema.optional(), actual: textSchema.optional() }).optional(),
});
export type Verdict = z.output<typeof verdictSchema>;

const VERDICT_PATH = "/api/verdicts/:game/:device/:session";
const answerSchema = z.object({ verdict: verdictSchema.nullable() });

export const getVerdict = endpoint({
  method: "GET",
  path: VERDICT_PATH,
  summary: "The last verdict of `playtwin verify` on a session, or null",
  response: answerSchema,
});

export const putVerdict = endpoint({
  method: "PUT",
  path: VERDICT_PATH,
  summary: "Stores a referee's verdict on a session, for its timeline",
  body: verdictSchema,
  response: answerSchema,
});
