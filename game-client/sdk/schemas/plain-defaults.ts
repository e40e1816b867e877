import { formatPath, type Path } from "../../../shared/config/values.ts";
import { isJsonObject, type JsonObject } from "../../../shared/protocol/json-object.ts";

const typeOf = (value: unknown): string => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);

/** What the items of a list have in common. A key is required if every object among them has it. */
function describeItems(items: readonly unknown[]): JsonObject {
  const types = [...new Set(items.map(typeOf))];
  if (types.length === 0 || types.includes("null")) return {};
  if (types.length > 1) return { type: types };
  if (types[0] === "array") return { type: "array", items: describeItems(items.flat()) };
  const objects = items.filter(isJsonObject);
  const keys = [...new Set(objects.flatMap(Object.keys))];
  if (keys.length === 0) return { type: types[0] };
  const having = (key: string): JsonObject[] => objects.filter((object) => Object.hasOwn(object, key));
  return {
    type: "object",
    properties: Object.fromEntries(keys.map((key) => [key, describeItems(having(key).map((object) => object[key]))])),
    required: keys.filter((key) => having(key).length === objects.length),
  };
}

function describeField(value: unknown): JsonObject {
  if (!isJsonObject(value) || Object.keys(value).length === 0) return { ...describeItems([value]), default: value };
  return { ...describeDefaults(value), default: {} };
}

/** The JSON Schema in which each field has the type of its default. `null`, `[]` and `{}` say nothing of what they hold. */
export function describeDefaults(defaults: JsonObject): JsonObject {
  const fields = Object.entries(defaults).map(([key, value]) => [key, describeField(value)]);
  return { type: "object", properties: Object.fromEntries(fields) };
}

function nameIfNotJson(value: unknown): string | undefined {
  if (value === null || typeof value === "string" || typeof value === "boolean") return undefined;
  if (typeof value === "number") return Number.isFinite(value) ? undefined : `${value}`;
  if (typeof value !== "object") return value === undefined ? "undefined" : `a ${typeof value}`;
  // A plain object is told by the length of its prototype chain, since one from an iframe has another `Object`.
  const prototype = Object.getPrototypeOf(value);
  if (Array.isArray(value) || !prototype || !Object.getPrototypeOf(prototype)) return undefined;
  return `an instance of ${value.constructor?.name || "a class"}`;
}

/** Throws for the first value that JSON would drop or change. */
export function assertJson(value: unknown, path: Path = [], above: readonly unknown[] = []): void {
  const field = formatPath(path) || "it";
  if (Object(value)["~standard"])
    throw new Error(`${field} is a schema inside a plain object; put all the fields in one z.object({...})`);
  const name = nameIfNotJson(value);
  if (name) throw new Error(`${field} is ${name}; use only numbers, texts, booleans, lists and plain objects`);
  if (typeof value !== "object" || value === null) return;
  if (above.includes(value)) throw new Error(`${field} holds itself`);
  for (const [key, inner] of Object.entries(value)) assertJson(inner, [...path, key], [...above, value]);
}
