import { LRUCache } from "lru-cache";
import { ApiError } from "../../../../shared/api/endpoint.ts";
import type { Decoded, MessageTypes, ProtoFile } from "../../../../shared/api/payload-formats.ts";
import { numberIn } from "../../../../shared/protocol/loose-payload.ts";
import type { Remote } from "../../../rpc/protocol.ts";
import { decode, type Outcome, type Recipe } from "./decode.ts";
import { DecodeTracker } from "./decode-tracker.ts";
import { jsonText } from "./json-text.ts";
import { decodingLimits } from "./limits.ts";
import { messageTypes } from "./message-types.ts";
import { compileSchema, type Schema, type SchemaSource } from "./proto-schema.ts";
import { type Birth, readBirth } from "./sparkplug.ts";
import { finishesWithin, mapWithin } from "./time-limit.ts";
import { valueAt } from "./value.ts";

const { timeoutMs, maxShownChars } = decodingLimits;
const COMPILE_TIMEOUT_MS = 10_000;
const KEPT_SCHEMAS = 32;
const KEPT_BIRTH_BYTES = 16 * 1024 * 1024;
const BIRTH_OVERHEAD_BYTES = 1024;
const PREVIEW_CHARS = 160;

/** A payload, inflated, and what the console knows of it. */
export interface Job extends Pick<Recipe, "format" | "type"> {
  content: Uint8Array;
  /** Names one version of a schema, for `Schemas.source`. */
  schemaKey?: string;
  birth?: { id: number; payload: Uint8Array };
}

/** What the decoder's process asks of the console. */
export interface Schemas {
  source(key: string): Promise<SchemaSource | undefined>;
}

export type Shown = Pick<Decoded, "format" | "fault" | "notes" | "json" | "cut">;
export type Tasks = ReturnType<typeof decoderTasks>;

function compile(source: SchemaSource): Schema | Error {
  let schema: Schema | Error = new Error(`the schema takes more than ${COMPILE_TIMEOUT_MS / 1000} s to read`);
  try {
    finishesWithin(COMPILE_TIMEOUT_MS, () => {
      schema = compileSchema(source);
    });
    return schema;
  } catch (error) {
    return error as Error;
  }
}

function birthIn(payload: Uint8Array): Birth | undefined {
  try {
    return readBirth(payload, new DecodeTracker());
  } catch {
    return undefined;
  }
}

function shown(outcome: Outcome | undefined, maxChars: number): Shown | undefined {
  if (!outcome) return undefined;
  const { format, fault, notes, value } = outcome;
  if (value === undefined) return { format, fault };
  const { text, cut } = jsonText(value, maxChars);
  return { format, notes, json: text, cut };
}

/** The work of the decoder's process. Each task gives a result for each job. */
export function decoderTasks(stored: Remote<Schemas>) {
  const schemas = new LRUCache<string, Schema | Error>({ max: KEPT_SCHEMAS });
  const births = new LRUCache<number, { birth?: Birth }>({ maxSize: KEPT_BIRTH_BYTES });

  async function schemaOf(key: string, files?: ProtoFile[]): Promise<Schema | Error> {
    let schema = schemas.get(key);
    if (!schema) {
      const source = files ?? (await stored.call("source", key));
      schema = source && compile(source);
    }
    if (!schema) return new Error("its schema has just been changed or removed");
    schemas.set(key, schema);
    return schema;
  }

  function birthOf({ id, payload }: NonNullable<Job["birth"]>): Birth | undefined {
    const read = births.get(id) ?? { birth: birthIn(payload) };
    births.set(id, read, { size: payload.length + BIRTH_OVERHEAD_BYTES });
    return read.birth;
  }

  async function each<T>(jobs: Job[], use: (outcome?: Outcome) => T): Promise<T[]> {
    const needed = new Map<string | undefined, Schema | Error>();
    for (const { schemaKey: key } of jobs) if (key && !needed.has(key)) needed.set(key, await schemaOf(key));
    const work = ({ content, format, type, schemaKey, birth }: Job): T => {
      const schema = needed.get(schemaKey);
      if (schema instanceof Error) return use({ format: "protobuf", fault: schema.message });
      return use(decode(content, { format, type, schema, birth: birth && birthOf(birth) }));
    };
    const fault = `it takes more than ${timeoutMs / 1000} s to decode`;
    return mapWithin(timeoutMs, jobs, work, ({ format }) => use(format && { format, fault }));
  }

  return {
    show: (jobs: Job[]) => each(jobs, (outcome) => shown(outcome, maxShownChars)),
    preview: (jobs: Job[]) =>
      each(jobs, (outcome) => {
        const value = outcome?.brief ?? outcome?.value;
        if (!outcome || value === undefined) return undefined;
        const { text, cut } = jsonText(value, PREVIEW_CHARS);
        return { form: outcome.format, text: text.slice(0, PREVIEW_CHARS), cut: cut || text.length > PREVIEW_CHARS };
      }),
    search(jobs: Job[], { source, flags }: RegExp) {
      // The page puts a space after a name, and a preview does not.
      const pattern = new RegExp(source.replaceAll('": ', '": ?'), flags);
      return each(jobs, (outcome) =>
        [outcome?.brief, outcome?.value].some((value) => value !== undefined && pattern.test(jsonText(value).text)),
      );
    },
    number: (jobs: Job[], path: string[]) =>
      each(jobs, (outcome) => {
        if (outcome?.value === undefined) return undefined;
        const value = valueAt(outcome.value, path);
        return { number: numberIn(typeof value === "bigint" ? Number(value) : value) };
      }),
    async types(key: string, files: ProtoFile[], sample?: Uint8Array): Promise<MessageTypes> {
      const schema = await schemaOf(key, files);
      if (schema instanceof Error) throw new ApiError(422, `${schema.message}.`);
      return messageTypes(schema, sample);
    },
  };
}
