import { z } from "zod";
import {
  bodyIdSchema,
  jsonObjectSchema,
  nameSchema,
  optional,
  rotationSchema,
  vectorSchema,
} from "../protocol/fields.ts";
import { lenient } from "../protocol/lenient.ts";
import { protocolLimits } from "../protocol/limits.ts";
import { lookSchema } from "../world/looks.ts";
import { paintNames } from "../world/paint.ts";

export type StateValue = number | string | boolean;
/** The game's own values of a body. */
export type BodyState = Record<string, StateValue>;

const poseShape = {
  position: vectorSchema,
  /** Radians about Z, for 2D. */
  angle: optional(z.number()),
  rotation: rotationSchema,
};

/** A camera's `fov` is vertical and in degrees. An orthographic one has `height` in its place. */
export const lensSchema = z.object({
  fov: optional(z.number().min(0).lt(180)),
  height: optional(z.number()),
  aspect: optional(z.number()),
  near: optional(z.number()),
  far: optional(z.number()),
  /** How far the picture is off the camera's axis, in half pictures. */
  shift: optional(z.object({ x: z.number(), y: z.number() })),
  /** The part of the screen that it fills, in shares of the screen from the bottom left. */
  viewport: optional(z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() })),
  /** It draws over the picture before it, and does not clear its viewport. */
  over: optional(z.boolean()),
  /** A mask of the layers that it sees. */
  layers: optional(z.number()),
});

const cameraSchema = lensSchema.extend(poseShape);

/** What a body has beside its numbers. Readers take only the numbers, strings and booleans of `state`. */
export const detailsShape = (field: typeof optional) => ({
  color: field(nameSchema),
  state: field(jsonObjectSchema as z.ZodType<BodyState>),
  /** The weights of its mesh's morph targets. */
  morphs: field(z.array(z.number()).max(protocolLimits.maxMorphs)),
});

export const bodySchema = z.object({
  id: bodyIdSchema,
  /** With one, the pose is relative to that body. */
  parent: lenient(bodyIdSchema),
  shape: optional(nameSchema),
  label: optional(nameSchema),
  ...poseShape,
  scale: lenient(vectorSchema),
  velocity: optional(vectorSchema),
  visible: lenient(z.boolean()),
  ...detailsShape(lenient),
  paint: lenient(z.partialRecord(z.enum(paintNames), z.number())),
});

export const contactSchema = z.object({
  a: optional(bodyIdSchema),
  b: optional(bodyIdSchema),
  point: optional(vectorSchema),
  impulse: optional(z.number()),
});

/** The plain form: one step, all bodies. */
export const physicsSchema = z.object({
  step: optional(z.int()),
  camera: lenient(cameraSchema),
  /** Further cameras, drawn in turn after the first, such as a minimap's. */
  insets: lenient(z.array(cameraSchema).max(protocolLimits.maxCameras - 1)),
  bodies: z.array(bodySchema).max(protocolLimits.maxBodies),
  contacts: optional(z.array(contactSchema)),
  looks: lenient(z.array(lookSchema).max(protocolLimits.maxLooks)),
});

export type Physics = z.output<typeof physicsSchema>;
export type Body = z.output<typeof bodySchema>;
export type BodyId = Body["id"];
export type Camera = z.output<typeof cameraSchema>;
export type Lens = z.output<typeof lensSchema>;
export type Contact = z.output<typeof contactSchema>;
