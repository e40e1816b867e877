import { z } from "zod";
import { nameSchema, optional } from "../protocol/fields.ts";
import { lenient, misfitFlaw, notingMisfits } from "../protocol/lenient.ts";
import { detailModes } from "./detail.ts";
import { kind } from "./kind.ts";

export const identitySchema = z.object({
  build: optional(nameSchema),
  platform: optional(z.string().max(1024)),
  tags: optional(z.array(nameSchema).max(64)),
});

export const statusSchema = z.object({
  online: z.boolean(),
  /** New for each connection, so that the late will of an old one can be told apart. */
  conn: optional(nameSchema),
  /** 0 means that the device sends no heartbeat. */
  heartbeatMs: optional(z.number().min(0)),
  /** The detail mode that the device is in. Without it, `full`. */
  detail: lenient(z.enum(detailModes)),
  ...identitySchema.shape,
});

export type Status = z.output<typeof statusSchema>;

export const statusKind = kind({
  qos: 1,
  retain: true,
  reader: ({ read }) => notingMisfits(read, statusSchema),
  flaw: misfitFlaw,
  flow: "latest",
  inForceAtClipStart: true,
  tier: "outline",
  // Whether an offline status counts depends on the online one before it.
  place: ({ online }) => ({ standsAlone: online }),
});
