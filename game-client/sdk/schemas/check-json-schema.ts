import { dereference, validate } from "@cfworker/json-schema";
import { formatPath, formatValue, type Path } from "../../../shared/config/values.ts";
import { isJsonObject, type JsonObject } from "../../../shared/protocol/json-object.ts";

// The validator library does not check its schema: it would ignore `min`, and refuse every value of the type "float".

export const TYPES: readonly unknown[] = ["number", "integer", "string", "boolean", "array", "object", "null"];

type Rule = [keywords: string, mustBe: string, holds: (value: unknown) => boolean];

const isText = (value: unknown): boolean => typeof value === "string";
const isSchema = (value: unknown): boolean => typeof value === "boolean" || isJsonObject(value);
const isListOf = (holds: Rule[2]) => (value: unknown) => Array.isArray(value) && value.every(holds);

function isPattern(value: unknown): boolean {
  try {
    return typeof value === "string" && Boolean(new RegExp(value, "u"));
  } catch {
    return false;
  }
}

const SCHEMAS_BY_NAME = "properties patternProperties dependentSchemas $defs definitions";
const SCHEMA_LISTS = "anyOf oneOf allOf prefixItems";
const ONE_SCHEMA = "additionalProperties unevaluatedProperties propertyNames additionalItems contains not if then else";

const RULES: Rule[] = [
  ["type", `one of ${TYPES.join(", ")}`, (type) => [type].flat().every((one) => TYPES.includes(one))],
  ["minimum maximum minLength maxLength minItems maxItems minProperties maxProperties", "a number", Number.isFinite],
  // Draft 4 has booleans here.
  ["exclusiveMinimum exclusiveMaximum", "a number", (bound) => Number.isFinite(bound) || typeof bound === "boolean"],
  ["multipleOf", "a number above 0", (step) => typeof step === "number" && step > 0],
  ["pattern", "a regular expression, as a text", isPattern],
  ["enum", "a list of values", Array.isArray],
  ["required", "a list of field names, beside `properties`", isListOf(isText)],
  ["$schema $id $ref title description format", "a text", isText],
  [SCHEMAS_BY_NAME, "an object of schemas", isJsonObject],
  [SCHEMA_LISTS, "a list of schemas", Array.isArray],
  [ONE_SCHEMA, "a schema", isSchema],
  ["items", "a schema", (items) => isSchema(items) || Array.isArray(items)],
  ["default const examples uniqueItems dependencies dependentRequired deprecated $comment", "", () => true],
];
const rules = new Map(RULES.flatMap((rule) => rule[0].split(" ").map((keyword) => [keyword, rule] as const)));
const SLIPS = { min: "minimum", max: "maximum", step: "multipleOf", defaultValue: "default" };

export const isKeyword = (key: string): boolean => rules.has(key);

/**
 * Yields a schema and every schema inside it. Each is yielded before its parts are read, so it can be checked first.
 */
function* walk(schema: unknown, path: Path): Generator<[JsonObject, Path]> {
  if (typeof schema === "boolean") return;
  if (!isJsonObject(schema))
    throw new Error(`${formatPath(path)} must be a schema, such as { type: "number" }, not ${formatValue(schema)}`);
  yield [schema, path];
  for (const [keyword, value] of Object.entries(schema)) {
    const [group] = rules.get(keyword) ?? [];
    if (group === SCHEMAS_BY_NAME || group === SCHEMA_LISTS || (group === "items" && Array.isArray(value))) {
      for (const [key, part] of Object.entries(value as object)) yield* walk(part, [...path, keyword, key]);
    } else if (group === ONE_SCHEMA || group === "items") yield* walk(value, [...path, keyword]);
  }
}

/** Throws an error that names the first keyword at fault. */
export function checkJsonSchema(source: JsonObject): void {
  const root = structuredClone(source);
  const parts: [JsonObject, Path][] = [];
  for (const [part, path] of walk(root, [])) {
    parts.push([part, path]);
    for (const [keyword, value] of Object.entries(part)) {
      const at = formatPath([...path, keyword]);
      if (Object.hasOwn(SLIPS, keyword))
        throw new Error(`${at} means nothing in JSON Schema; write "${SLIPS[keyword as keyof typeof SLIPS]}"`);
      const rule = rules.get(keyword);
      if (rule && !rule[2](value)) throw new Error(`${at} must be ${rule[1]}, not ${formatValue(value)}`);
    }
  }
  const lookup = dereference(root);
  for (const [{ $ref, __absolute_ref__: target }, path] of parts) {
    if ($ref && lookup[String(target)] === undefined)
      throw new Error(`${formatPath([...path, "$ref"])} names ${formatValue($ref)}, which is not in this schema`);
  }
  for (const [part, path] of parts) {
    // An object's default may be partial, since the defaults of its keys complete it. So it is not checked.
    if (part.default === undefined || isJsonObject(part.default)) continue;
    const draft = source.$schema ? undefined : "2020-12";
    const fault = validate(part.default, part, { draft, formatAssertions: false }, lookup).errors.at(-1);
    if (fault) throw new Error(`${formatPath([...path, "default"])} breaks its own rule (${fault.error.slice(0, -1)})`);
  }
}
