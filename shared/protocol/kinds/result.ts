import { z } from "zod";
import { nameSchema, optional } from "../fields.ts";

export const resultSchema = z.object({
  id: nameSchema,
  ok: z.boolean(),
  /** The command's name, for the timeline. */
  name: optional(nameSchema),
  value: z.unknown().optional(),
  error: optional(z.string()),
});

export type Result = z.output<typeof resultSchema>;
