import { z } from "zod";
import { optional } from "./fields.ts";
import { idSchema } from "./topics.ts";

/** Session milliseconds. The bound keeps their microseconds exact. */
export const sessionTimeSchema = z
  .number()
  .min(0)
  .max(Number.MAX_SAFE_INTEGER / 1000);

/** The fields that any `up` payload may carry. */
export const envelopeSchema = z.object({
  session: optional(idSchema),
  seq: optional(z.int().min(0)),
  t: optional(sessionTimeSchema),
});

export type Envelope = z.output<typeof envelopeSchema>;
