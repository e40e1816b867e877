import { z } from "zod";
import {
  assetNameSchema,
  integersSchema,
  nameSchema,
  numbersSchema,
  optional,
  rotationSchema,
  vectorSchema,
} from "../protocol/fields.ts";
import { findMisfitIn, lenient, misfitFinder, misfitFlaw, withMisfit } from "../protocol/lenient.ts";
import { kind } from "./kind.ts";

const lengthSchema = z.number().min(0);

const shapeBase = z.object({
  name: nameSchema,
  color: optional(nameSchema),
  /** It is what a physics engine feels, and not what the player sees. Over a scene with art it is drawn as wire. */
  collider: lenient(z.boolean()),
});
/** Along Y, around its origin. */
const upright = shapeBase.extend({ radius: lengthSchema, height: lengthSchema });

const shapeSchema = z.discriminatedUnion("type", [
  shapeBase.extend({ type: z.literal("sphere"), radius: lengthSchema }),
  /** `size` is the full extent. */
  shapeBase.extend({ type: z.literal("box"), size: vectorSchema }),
  /** `height` includes the caps. */
  upright.extend({ type: z.literal("capsule") }),
  upright.extend({ type: z.literal("cylinder") }),
  upright.extend({ type: z.literal("cone") }),
  shapeBase.extend({ type: z.literal("polyline"), points: z.array(vectorSchema) }),
  /** Closed, and filled unless `filled` is false. */
  shapeBase.extend({ type: z.literal("polygon"), points: z.array(vectorSchema), filled: optional(z.boolean()) }),
  /** Three numbers for each vertex, and three indices for each triangle. */
  shapeBase.extend({ type: z.literal("triangles"), vertices: numbersSchema, indices: integersSchema }),
  /** `size` is that of the box which stands in until the .glb has come. */
  shapeBase.extend({ type: z.literal("model"), asset: assetNameSchema, size: optional(vectorSchema) }),
  /** `frame` is in the image's pixels from its top left. Without `size`, a pixel is one unit. */
  shapeBase.extend({
    type: z.literal("sprite"),
    asset: assetNameSchema,
    frame: optional(z.object({ x: z.number(), y: z.number(), width: lengthSchema, height: lengthSchema })),
    size: optional(vectorSchema),
  }),
]);

const fixtureSchema = z.object({
  shape: nameSchema,
  position: optional(vectorSchema),
  angle: optional(z.number()),
  rotation: rotationSchema,
  scale: lenient(vectorSchema),
});

/** By default in metres, with Y up. */
export const sceneSchema = z.object({
  handedness: optional(z.enum(["right", "left"])),
  unitsPerMetre: lenient(lengthSchema),
  yDown: lenient(z.boolean()),
  shapes: optional(z.array(shapeSchema)),
  fixtures: optional(z.array(fixtureSchema)),
});

export type Scene = z.output<typeof sceneSchema>;
export type Shape = z.output<typeof shapeSchema>;

export const sceneKind = kind({
  qos: 1,
  retain: true,
  reader({ read }) {
    const readScene = read(sceneSchema);
    const [inScene, inShape, inFixture] = [
      misfitFinder(sceneSchema),
      misfitFinder(shapeBase),
      misfitFinder(fixtureSchema),
    ];
    return (json) => {
      const scene = readScene(json);
      return withMisfit(
        scene,
        inScene(json, scene) ??
          findMisfitIn("shapes", inShape, json, scene.shapes) ??
          findMisfitIn("fixtures", inFixture, json, scene.fixtures),
      );
    };
  },
  flaw: misfitFlaw,
  flow: "latest",
  inForceAtClipStart: true,
  tier: "outline",
  resendRank: 2,
  writtenByGame: true,
  drawn: true,
  assets: ({ shapes = [] }) => shapes.flatMap((shape) => ("asset" in shape ? shape.asset : [])),
});
