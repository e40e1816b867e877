import { z } from "zod";
import { boardSchema } from "../protocol/kinds/board.ts";
import { configSchema } from "../protocol/kinds/config.ts";
import { manifestSchema } from "../protocol/kinds/manifest.ts";
import { physicsSchema } from "../protocol/kinds/physics.ts";
import { reportedSchema } from "../protocol/kinds/reported.ts";
import { sceneSchema } from "../protocol/kinds/scene.ts";
import { presences } from "../timeline/presence.ts";
import { endpoint, okSchema } from "./endpoint.ts";

const deviceSchema = z.object({
  game: z.string(),
  device: z.string(),
  online: z.boolean(),
  presence: z.enum(presences),
  /** The current session. */
  session: z.string(),
  /** Unix milliseconds. */
  lastSeen: z.number(),
  build: z.string().optional(),
  platform: z.string().optional(),
  tags: z.array(z.string()),
  /** Of the current session. */
  missing: z.number(),
  /** Whether its session has a board or bodies to draw. */
  hasTwin: z.boolean(),
  errors: z.number(),
  /** The frame rate of each of the last seconds that had frames, oldest first. */
  fps: z.array(z.number()),
});

export type Device = z.output<typeof deviceSchema>;

export const twinSchema = z.object({
  online: z.boolean(),
  session: z.string(),
  board: boardSchema.nullable(),
  scene: sceneSchema.nullable(),
  physics: physicsSchema.nullable(),
  reported: reportedSchema.nullable(),
  desired: configSchema.nullable(),
  manifest: manifestSchema.nullable(),
});

export type TwinAnswer = z.output<typeof twinSchema>;

export const listDevices = endpoint({
  method: "GET",
  path: "/api/devices",
  summary: "Every device that the console knows",
  query: z.object({ game: z.string().optional(), device: z.string().optional() }),
  response: z.array(deviceSchema),
});

export const getTwin = endpoint({
  method: "GET",
  path: "/api/devices/:game/:device",
  summary: "A device's twin now",
  response: twinSchema,
});

export const forgetDevice = endpoint({
  method: "DELETE",
  path: "/api/devices/:game/:device",
  summary: "Takes a device off the fleet and clears its retained telemetry. Its sessions and config stay",
  response: okSchema,
});
