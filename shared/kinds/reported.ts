import { z } from "zod";
import { jsonObjectSchema, nameSchema, optional } from "../protocol/fields.ts";
import { lenient, misfitFlaw, notingMisfits } from "../protocol/lenient.ts";
import { kind } from "./kind.ts";

/** The config in force (`values`), and the fate of the last one sent (`rev`, `status`, `error`). */
export const reportedSchema = z.object({
  rev: optional(nameSchema),
  /** `applied` when absent. */
  status: optional(z.enum(["applied", "pending", "rejected"])),
  values: optional(jsonObjectSchema),
  /** The values of the document in force. Given only if `values` are not simply these over the stated defaults. */
  set: lenient(jsonObjectSchema),
  error: optional(z.string()),
});

export type Reported = z.output<typeof reportedSchema>;

export const reportedKind = kind({
  qos: 1,
  retain: true,
  reader: ({ read }) => notingMisfits(read, reportedSchema),
  flaw: misfitFlaw,
  flow: "latest",
  inForceAtClipStart: true,
  tier: "outline",
  resendRank: 1,
});
