import { controlLimits } from "../../../shared/config/limits.ts";
import { defaultsOf, schemaReader } from "../../../shared/config/schema.ts";
import { formatPath, type Path, sameValue } from "../../../shared/config/values.ts";
import { isJsonObject, type JsonObject } from "../../../shared/protocol/json-object.ts";
import type { Schema } from "../options.ts";
import { checkJsonSchema, isKeyword, TYPES } from "./check-json-schema.ts";
import { fromJsonSchema } from "./json-schema.ts";
import { assertJson, describeDefaults } from "./plain-defaults.ts";
import { validate } from "./validate.ts";

const WHOLE_SCHEMA = 'A JSON Schema is written { type: "object", properties: { ... } }';

const isStandard = (given: unknown): given is Schema => typeof Object(given)["~standard"]?.validate === "function";

const isJsonSchema = (given: JsonObject): boolean => given.type === "object" || "$schema" in given || "$ref" in given;

/**
 * True for `{ type: "number", default: 9.8 }`, and false for a group of defaults such as `{ type: "point", power: 2 }`.
 */
function looksLikeSchema(value: JsonObject): boolean {
  const { type, properties } = value;
  if (TYPES.includes(type) || Array.isArray(value.enum)) return true;
  const keys = Object.keys(value);
  if (keys.length > 1 && keys.includes("default") && keys.every(isKeyword)) return true;
  return isJsonObject(properties) && Object.values(properties).some((one) => isJsonObject(one) && looksLikeSchema(one));
}

function assertOnlyDefaults(value: unknown, path: Path): void {
  if (!isJsonObject(value)) return;
  if (looksLikeSchema(value))
    throw new Error(`${formatPath(path) || "it"} could be default values or part of a schema. ${WHOLE_SCHEMA}`);
  for (const [key, inner] of Object.entries(value)) assertOnlyDefaults(inner, [...path, key]);
}

function readJsonSchema(source: JsonObject): Schema {
  const describesFields = "properties" in source || "$schema" in source;
  const stranger = Object.keys(source).find((key) => !isKeyword(key));
  if (stranger && !describesFields)
    throw new Error(`it could be a schema, or default values, since it has "${stranger}". ${WHOLE_SCHEMA}`);
  if ((source.type ?? "object") !== "object") throw new Error(`it must describe an object. ${WHOLE_SCHEMA}`);
  checkJsonSchema(source);
  return fromJsonSchema(source);
}

function readDefaults(defaults: JsonObject): Schema {
  assertOnlyDefaults(defaults, []);
  const schema = fromJsonSchema(describeDefaults(defaults));
  if (sameValue(validate(schema, {}), defaults)) return schema;
  const { maxSchemaNodes, maxSchemaDepth } = controlLimits;
  throw new Error(`it has more than a form can hold: about ${maxSchemaNodes} fields, ${maxSchemaDepth} levels deep`);
}

/** Takes a Standard Schema, a JSON Schema or plain defaults. Throws an error that names what is wrong or ambiguous. */
export function readSchema(given: unknown): Schema {
  if (isStandard(given)) return given;
  if (!isJsonObject(given))
    throw new Error("must be default values such as { gravity: 9.8 }, a JSON Schema or a zod object");
  assertJson(given);
  // A copy, since the game may go on to change its own object.
  const source: JsonObject = JSON.parse(JSON.stringify(given));
  return isJsonSchema(source) ? readJsonSchema(source) : readDefaults(source);
}

/** Replaces a config schema that has a mistake, so that the game still runs on the defaults that it meant. */
export function onlyDefaults(given: unknown): Schema | undefined {
  if (!isJsonObject(given)) return undefined;
  const isSchema = "properties" in given && (isJsonSchema(given) || looksLikeSchema(given));
  const value = isSchema ? defaultsOf(schemaReader()(given)) : given;
  return { "~standard": { validate: () => ({ value }), jsonSchema: { input: () => ({}) } } };
}
