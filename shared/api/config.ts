import { z } from "zod";
import type { Scope } from "../config/layers.ts";
import { controlLimits } from "../config/limits.ts";
import type { Schema } from "../config/schema.ts";
import { configSchema } from "../kinds/config.ts";
import { reportedSchema } from "../kinds/reported.ts";
import { jsonObjectSchema, nameSchema } from "../protocol/fields.ts";
import { idSchema } from "../protocol/topics.ts";
import type { Api } from "./client.ts";
import { endpoint, queryNumber } from "./endpoint.ts";

const GAME_PATH = "/api/config/:game";
const versionSchema = z.int().min(0);
const pathSchema = z.array(z.string()).readonly();
const jsonSchemaSchema = jsonObjectSchema as z.ZodType<Schema>;
export const noteSchema = z.string().max(1000).optional();

/** With neither, the game's own layer. */
const scopeSchema = z.object({ tag: nameSchema.optional(), device: idSchema.optional() });

export const contentSchema = z.object({
  values: jsonObjectSchema,
  /** The layer's devices lose what they had from elsewhere. A write without it leaves it as it is. */
  replace: z.boolean().optional(),
});
export type LayerContent = z.output<typeof contentSchema>;

/** `version` counts the layer's changes; 0 means that it was never set. */
const layerSchema = contentSchema.extend({ version: versionSchema });
const scopedLayerSchema = layerSchema.extend(scopeSchema.shape);
export type Layer = z.output<typeof scopedLayerSchema>;

/** That of the preview which was shown. The change is refused with 409 if another has since made that preview untrue. */
export const basisSchema = z.int().min(0).optional();

const putSchema = contentSchema.extend({ baseVersion: versionSchema.optional(), note: noteSchema });
const writeSchema = putSchema.omit({ note: true }).extend(scopeSchema.shape);
export type LayerWrite = z.output<typeof writeSchema>;
const changeSchema = z.object({
  layers: z.array(writeSchema).min(1).max(controlLimits.maxLayersPerChange),
  note: noteSchema,
  basis: basisSchema,
});

const configStates = ["applied", "pending", "rejected", "offline", "unmanaged"] as const;

const statusSchema = z.object({
  game: z.string(),
  device: z.string(),
  /** `offline` is waiting for a change. No layer was ever set for an `unmanaged` device, so it is sent nothing. */
  state: z.enum(configStates),
  reason: z.string().optional(),
  /** Of the desired document. */
  rev: z.string().optional(),
  online: z.boolean(),
  build: z.string().optional(),
  tags: z.array(z.string()),
  /** It has the change of the running rollout. */
  inRollout: z.boolean(),
});
export type ConfigStatus = z.output<typeof statusSchema>;

const effectSchema = z.object({
  count: z.number(),
  /** The first of them by name. */
  devices: z.array(z.string()),
  /** Of the values that they run, with the defaults that their manifest states. An absent side is not set. */
  changes: z.array(z.object({ path: pathSchema, before: z.unknown().optional(), after: z.unknown().optional() })),
  /** It stands for many rare effects: these keys change, and the values are examples. */
  varies: z.boolean().optional(),
});
export type Effect = z.output<typeof effectSchema>;

const previewSchema = z.object({
  /** The number of the game's last change when this was worked out. */
  basis: z.number(),
  /** The devices whose values would change, in groups that change alike. */
  effects: z.array(effectSchema),
  /** The devices whose document would change, and how many of those are online. */
  reaches: z.number(),
  online: z.number(),
  /** Devices under these layers whose document stays: a later layer wins, or their build lacks the key. */
  unchanged: z.number(),
  /** Devices that have a layer and have never connected. A document waits for each, made without knowing what it runs. */
  neverConnected: z.number(),
  /** Devices that would lose values which they had from elsewhere. Only `replace` does that. */
  replacesUnadopted: z.number(),
  /** Keys that no manifest of these devices has. They are stored, and sent once a build knows them. */
  unknownKeys: z.array(pathSchema),
  /** Any of these refuses the change. */
  faults: z.array(z.object({ path: pathSchema, message: z.string() })),
});
export type Preview = z.output<typeof previewSchema>;

const historyEntrySchema = scopedLayerSchema.extend({
  /** Counts the changes of the whole game. */
  number: z.number(),
  /** Unix milliseconds. */
  time: z.number(),
  by: z.string(),
  /** The start and the end of a rollout that did not finish leave the layer's version as it was. */
  action: z.enum([
    "set",
    "rollback",
    "adopt",
    "published by hand",
    "rollout started",
    "rollout done",
    "rollout undone",
  ]),
  before: jsonObjectSchema,
  note: noteSchema,
});
export type HistoryEntry = z.output<typeof historyEntrySchema>;

const commandFormSchema = z.object({
  name: z.string(),
  description: z.string().optional(),
  args: jsonSchemaSchema.optional(),
});
export type CommandForm = z.output<typeof commandFormSchema>;

const layerEndpoints = <const P extends string>(path: P, whose: string) => ({
  get: endpoint({ method: "GET", path, summary: `${whose} layer`, response: layerSchema }),
  put: endpoint({
    method: "PUT",
    path,
    summary: `Replaces ${whose.toLowerCase()} layer. 409 on a stale baseVersion, 422 on values that a manifest forbids`,
    body: putSchema,
    response: layerSchema,
  }),
});

export const gameLayer = layerEndpoints(GAME_PATH, "A game's");
export const tagLayer = layerEndpoints(`${GAME_PATH}/tags/:tag`, "A tag's");
export const deviceLayer = layerEndpoints(`${GAME_PATH}/devices/:device`, "A device's");

export const readLayer = (api: Api<unknown>, game: string, { tag, device }: Scope): Promise<Layer> =>
  device !== undefined
    ? api(deviceLayer.get, { params: { game, device } })
    : tag !== undefined
      ? api(tagLayer.get, { params: { game, tag } })
      : api(gameLayer.get, { params: { game } });

export const listConfigStates = endpoint({
  method: "GET",
  path: "/api/config",
  summary: "The games that have devices or layers, and whether each device runs its desired config",
  query: z.object({
    game: z.string().optional(),
    /** Only counts, under `away`, the devices that are long gone and have no config of their own. */
    brief: z.stringbool().optional(),
  }),
  response: z.object({
    games: z.array(z.string()),
    devices: z.array(statusSchema),
    away: z.array(z.object({ game: z.string(), tags: z.array(z.string()), count: z.number() })).optional(),
  }),
});
export type ConfigStates = z.output<typeof listConfigStates.response>;

export const listLayers = endpoint({
  method: "GET",
  path: `${GAME_PATH}/layers`,
  summary: "Every layer of a game that was ever set",
  response: z.array(scopedLayerSchema),
});

export const getResolved = endpoint({
  method: "GET",
  path: `${GAME_PATH}/devices/:device/resolved`,
  summary: "A device's desired config against what it reports, with the layers that make it",
  response: statusSchema.extend({
    /** The current one, of a device that has connected. */
    session: z.string().optional(),
    desired: configSchema.nullable(),
    reported: reportedSchema.nullable(),
    /** What it had from elsewhere, and keeps under its layers. */
    kept: jsonObjectSchema.optional(),
    /** In the order in which they apply. `rollout` marks values that a rollout puts in a layer's place. */
    layers: z.array(scopedLayerSchema.extend({ rollout: z.boolean().optional() })),
  }),
});
export type Resolved = z.output<typeof getResolved.response>;

export const getForms = endpoint({
  method: "GET",
  path: `${GAME_PATH}/forms`,
  summary: "The config keys and commands of the devices under a layer, as schemas of bounded size",
  query: scopeSchema,
  response: z.object({ config: jsonSchemaSchema.optional(), commands: z.array(commandFormSchema) }),
});
export type Forms = z.output<typeof getForms.response>;

export const previewChange = endpoint({
  method: "POST",
  path: `${GAME_PATH}/preview`,
  summary: "What replacing these layers would do. It changes nothing",
  access: "viewer",
  body: changeSchema,
  response: previewSchema,
});

export const changeLayers = endpoint({
  method: "POST",
  path: `${GAME_PATH}/changes`,
  summary: "Replaces several layers, all or none",
  body: changeSchema,
  response: z.array(scopedLayerSchema),
});

export const listHistory = endpoint({
  method: "GET",
  path: `${GAME_PATH}/history`,
  summary: "Who changed what and when, newest first; of one layer if a tag or device is given",
  query: scopeSchema.extend({ limit: queryNumber.int().min(1).max(10_000).default(100) }),
  response: z.array(historyEntrySchema),
});

const rollbackSchema = scopeSchema.extend({
  version: versionSchema.optional(),
  /** Takes only this version's change out, and leaves the later ones. 409 if one of them changed the same key. */
  undo: versionSchema.optional(),
  baseVersion: versionSchema.optional(),
  basis: basisSchema,
  note: noteSchema,
});
export type RollbackRequest = z.output<typeof rollbackSchema>;

export const rollBackLayer = endpoint({
  method: "POST",
  path: `${GAME_PATH}/rollback`,
  summary: "Gives a layer the values of an earlier version, by default the one before, as a new version",
  body: rollbackSchema,
  guards: ["baseVersion", "basis"],
  response: historyEntrySchema,
});

export const previewRollback = endpoint({
  method: "POST",
  path: `${GAME_PATH}/rollback/preview`,
  summary: "What a rollback would write, and what that would do. It changes nothing",
  access: "viewer",
  body: rollbackSchema,
  response: z.object({ before: contentSchema, write: writeSchema, preview: previewSchema }),
});

export const getAdoption = endpoint({
  method: "GET",
  path: `${GAME_PATH}/adoption`,
  summary: "The device layers that would hold what devices have from elsewhere",
  response: z.object({ devices: z.number(), layers: z.array(writeSchema) }),
});

export const adoptConfig = endpoint({
  method: "POST",
  path: `${GAME_PATH}/adoption`,
  summary: "Moves what devices have from elsewhere into their own layers. No device runs anything else for it",
  response: z.array(scopedLayerSchema),
});
