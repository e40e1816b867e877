import { z } from "zod";
import { assetNameSchema, bodyIdSchema, integersSchema, nameSchema, numbersSchema } from "../protocol/fields.ts";

// How a mirror's bodies look. Looks name one another, and a body's `shape` names a mesh or a light.

const numbers = (length: number) => z.array(z.number()).length(length);

/** Settings under the names and constants of Three.js. A colour is three linear numbers. No value is ever code. */
const valuesSchema = z.record(z.string(), z.union([z.number(), z.boolean(), z.array(z.number()).max(32)]));
/** The name of a texture for each slot. */
const mapsSchema = z.record(z.string(), nameSchema);

const named = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), name: nameSchema, ...shape });

/** Arrays in a .glb: the attributes of a mesh, a skin's matrices, or the matrices of very many instances. */
const geometrySchema = named("geometry", {
  /** Absent until the device has encoded it. */
  asset: assetNameSchema.optional(),
  /** The corners of its bounding box, least first. */
  bounds: numbers(6).optional(),
  /** The first vertex or index that is drawn, and how many. */
  range: numbers(2).optional(),
  /** For each part with a material of its own: its start, its count and the material's index. */
  groups: z.array(z.number()).optional(),
});

const textureSchema = named("texture", {
  /** One image, or the six faces of a cube. Absent until the device has encoded them, and for a video. */
  assets: z.array(assetNameSchema).max(6).optional(),
  values: valuesSchema,
});

// biome-ignore format: a plain list
const materialModels = [
  "basic", "lambert", "phong", "standard", "physical", "toon", "matcap", "normal", "depth", "shadow",
  "line", "dashed", "points", "sprite",
] as const;

const materialSchema = named("material", {
  model: z.enum(materialModels),
  values: valuesSchema,
  maps: mapsSchema.optional(),
  /** Why the twin cannot draw it exactly, for the inspector. */
  approximates: z.string().max(1024).optional(),
});

const meshSchema = named("mesh", {
  draw: z.enum(["triangles", "lines", "lineStrip", "lineLoop", "points", "sprite"]),
  geometry: nameSchema,
  /** Several go with the geometry's groups. */
  material: z.union([nameSchema, z.array(nameSchema)]),
  values: valuesSchema,
  /** `inverses` names a geometry with the inverse bind matrix of each bone. */
  skin: z.object({ bones: z.array(bodyIdSchema), inverses: nameSchema, bind: numbers(16) }).optional(),
  /** Names a geometry with a matrix, and perhaps a colour, for each of its copies, which are no bodies. */
  copies: nameSchema.optional(),
});

const lightSchema = named("light", {
  model: z.enum(["ambient", "hemisphere", "sun", "directional", "point", "spot", "area", "probe"]),
  values: valuesSchema,
  /** From the light to its target, in the world's axes. */
  aim: numbers(3).optional(),
  shadow: valuesSchema.optional(),
  maps: mapsSchema.optional(),
});

/** What holds for the whole picture: background, fog, environment, tone mapping and the like. */
const settingSchema = named("setting", { values: valuesSchema, maps: mapsSchema.optional() });

/** A stamp is a box (x, y, width, height), its frame in the image (likewise), its `Turn` and its colour with alpha. */
export const STAMP_LENGTH = 10;

/** Part of a flat look, in the body's pixels. Frames and `uv` are in the units of the texture's `size`. */
const pieceSchema = z.object({
  /** Without one it is plain colour. */
  texture: nameSchema.optional(),
  stamps: numbersSchema.optional(),
  /** For each use of a stamp: its index, and how far it stands from the use before. Without these each is used once. */
  places: numbersSchema.optional(),
  /** The first stamp's frame repeats across its box. These are the two sides of one tile. */
  tile: numbers(4).optional(),
  /** The corners of triangles, each as its distance from the one before, in hundredths of a pixel. */
  corners: integersSchema.optional(),
  uv: numbersSchema.optional(),
  /** Each as its distance from the one before. Without them, each three corners are a triangle. */
  indices: integersSchema.optional(),
  /** With alpha: one for all corners, or one for each. */
  colors: integersSchema.optional(),
});

/** What a body of a 2D game shows. The body names it in its `paint`. */
const flatSchema = named("flat", {
  /** What the game calls such an object. */
  kind: nameSchema,
  pieces: z.array(pieceSchema),
  /** For red, green, blue and alpha in turn: the weights of the four, and what is added. See the paint's `recolor`. */
  colorMatrix: numbers(20).optional(),
  approximates: z.string().max(1024).optional(),
});

export const lookSchema = z.discriminatedUnion("type", [
  flatSchema,
  geometrySchema,
  textureSchema,
  materialSchema,
  meshSchema,
  lightSchema,
  settingSchema,
]);

export type Look = z.output<typeof lookSchema>;
export type LookOf<Type extends Look["type"]> = Extract<Look, { type: Type }>;
export type LookValues = z.output<typeof valuesSchema>;
export type Piece = z.output<typeof pieceSchema>;
