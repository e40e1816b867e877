import type { z } from "zod";
import { type Envelope, envelopeSchema } from "./envelope.ts";
import { describeIssue, type JsonObject } from "./fields.ts";
import { boardSchema } from "./kinds/board.ts";
import { commandSchema } from "./kinds/command.ts";
import { configSchema } from "./kinds/config.ts";
import { eventSchema } from "./kinds/event.ts";
import { manifestSchema } from "./kinds/manifest.ts";
import { physicsSchema } from "./kinds/physics.ts";
import { profileSchema } from "./kinds/profile.ts";
import { reportedSchema } from "./kinds/reported.ts";
import { resultSchema } from "./kinds/result.ts";
import { sceneSchema } from "./kinds/scene.ts";
import { statusSchema } from "./kinds/status.ts";
import { UnreadableError } from "./payload.ts";
import { packedPhysicsSchema } from "./physics/packed-physics.ts";
import { toFrameBatch } from "./profile/frame-batch.ts";
import { packedProfileSchema, unpackProfile } from "./profile/packed-profile.ts";

function parse<T>(schema: z.ZodType<T>, json: JsonObject): T {
  const parsed = schema.safeParse(json);
  if (!parsed.success) throw new UnreadableError(describeIssue(parsed.error));
  return parsed.data;
}

const reader =
  <T>(schema: z.ZodType<T>) =>
  (json: JsonObject): T =>
    parse(schema, json);

const upReaders = {
  status: reader(statusSchema),
  manifest: reader(manifestSchema),
  board: reader(boardSchema),
  scene: reader(sceneSchema),
  physics: (json: JsonObject) => (json.packed ? parse(packedPhysicsSchema, json) : parse(physicsSchema, json)),
  profile: (json: JsonObject) =>
    json.packed ? unpackProfile(parse(packedProfileSchema, json)) : toFrameBatch(parse(profileSchema, json)),
  event: reader(eventSchema),
  reported: reader(reportedSchema),
  result: reader(resultSchema),
};

/** Each reads a `down` payload, and throws `UnreadableError`. */
export const downReaders = { config: reader(configSchema), command: reader(commandSchema) };

export type UpKind = keyof typeof upReaders;
export type UpValue<K extends UpKind> = ReturnType<(typeof upReaders)[K]>;
export type UpPayload = { [K in UpKind]: Envelope & { kind: K; value: UpValue<K> } }[UpKind];

export const upKinds = Object.keys(upReaders) as UpKind[];
export const isUpKind = (kind: string): kind is UpKind => Object.hasOwn(upReaders, kind);

/** Throws `UnreadableError`, which names the field at fault. */
export function readUp(kind: UpKind, json: JsonObject): UpPayload {
  const { session, seq, t } = parse(envelopeSchema, json);
  return { kind, session, seq, t, value: upReaders[kind](json) } as UpPayload;
}
