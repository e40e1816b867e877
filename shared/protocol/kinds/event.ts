import { z } from "zod";
import { nameSchema, optional } from "../fields.ts";

export const eventSchema = z.object({
  name: nameSchema,
  /** `info` when absent. */
  level: optional(z.enum(["debug", "info", "warn", "error"])),
  data: optional(z.unknown()),
});

export type GameEvent = z.output<typeof eventSchema>;
