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

type Prepare = <T>(schema: z.ZodType<T>) => z.ZodType<T>;

/**
 * `prepare` gets each schema before its first use. The recorder, which reads every message, compiles them (as a
 * page may not) and does without a packed profile's zones.
 */
export function upReaders(prepare: Prepare, withZones: boolean) {
  const read = <T>(schema: z.ZodType<T>): ((json: JsonObject) => T) => {
    let prepared: z.ZodType<T> | undefined;
    return (json) => {
      prepared ??= prepare(schema);
      return parse(prepared, json);
    };
  };
  const [physics, packedPhysics] = [read(physicsSchema), read(packedPhysicsSchema)];
  const [profile, packedProfile] = [read(profileSchema), read(packedProfileSchema)];
  const kinds = {
    status: read(statusSchema),
    manifest: read(manifestSchema),
    board: read(boardSchema),
    scene: read(sceneSchema),
    physics: (json: JsonObject) => (json.packed ? packedPhysics(json) : physics(json)),
    profile: (json: JsonObject) =>
      json.packed ? unpackProfile(packedProfile(json), withZones) : toFrameBatch(profile(json)),
    event: read(eventSchema),
    reported: read(reportedSchema),
    result: read(resultSchema),
  };
  return { envelope: read(envelopeSchema), kinds };
}

const plainReaders = upReaders((schema) => schema, true);
type Kinds = typeof plainReaders.kinds;

/** Each reads a `down` payload, and throws `UnreadableError`. */
export const downReaders = { config: reader(configSchema), command: reader(commandSchema) };

export type UpKind = keyof Kinds;
export type UpValue<K extends UpKind> = ReturnType<Kinds[K]>;
export type UpPayload = { [K in UpKind]: Envelope & { kind: K; value: UpValue<K> } }[UpKind];

export const upKinds = Object.keys(plainReaders.kinds) as UpKind[];
export const isUpKind = (kind: string): kind is UpKind => Object.hasOwn(plainReaders.kinds, kind);

/** Throws `UnreadableError`, which names the field at fault. */
export function readUp(kind: UpKind, json: JsonObject, { envelope, kinds } = plainReaders): UpPayload {
  const { session, seq, t } = envelope(json);
  return { kind, session, seq, t, value: kinds[kind](json) } as UpPayload;
}
