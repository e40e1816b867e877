import { mergeValues, withObjectDefaults } from "../../../shared/config/merging.ts";
import { defaultsOf, schemaReader } from "../../../shared/config/schema.ts";
import { sameValue } from "../../../shared/config/values.ts";
import { isJsonObject, type JsonObject } from "../../../shared/protocol/json-object.ts";
import type { Schema } from "../options.ts";

/** The checked value with its defaults, which merge by key at every depth. Throws an error that names each field at fault. */
export function validate<T>(schema: Schema<T> | undefined, value: unknown): T {
  if (!schema) return value as T;
  const described = isJsonObject(value) && Object.values(value).some(isJsonObject) && toJsonSchema(schema);
  const result = schema["~standard"].validate(described ? withObjectDefaults(schemaReader()(described), value) : value);
  if ("then" in result) throw new Error("The schema checks asynchronously; use only synchronous checks.");
  if (!result.issues) return result.value;
  const faults = result.issues.map(({ path = [], message }) => {
    const field = path.map((part) => String(typeof part === "object" ? part.key : part)).join(".");
    return field ? `${field}: ${message}` : message;
  });
  throw new Error(faults.join("; "));
}

/**
 * Whether `checked` is just `given` merged over the manifest's defaults. It is not if the schema transforms a value.
 */
export function isPlainlyFilled(schema: Schema | undefined, given: JsonObject, checked: unknown): boolean {
  const described = schemaReader()(toJsonSchema(schema) ?? {});
  return sameValue(mergeValues(defaultsOf(described), given, described), checked);
}

/** Describes what an operator may send, which is the schema's input: there a field with a default is optional. */
export function toJsonSchema(schema: Schema | undefined): Record<string, unknown> | undefined {
  if (!schema) return undefined;
  const converter = schema["~standard"]?.jsonSchema;
  if (!converter)
    throw new Error('a schema cannot describe itself; make it with `import { z } from "zod"`, 4.2 or later');
  return converter.input({ target: "draft-2020-12", libraryOptions: { unrepresentable: "any" } });
}
