import { type OutputUnit, Validator } from "@cfworker/json-schema";
import { knownValues } from "../../../shared/config/merging.ts";
import { defaultsOf, propertiesOf, type Schema as Rules, schemaReader } from "../../../shared/config/schema.ts";
import { shapeOf } from "../../../shared/config/variants.ts";
import { isJsonObject, type JsonObject } from "../../../shared/protocol/json-object.ts";
import type { Schema } from "../options.ts";

/** The keywords whose error only repeats that something inside has an error. */
const PASSED_ON =
  /^(properties|items|allOf|if|dependentSchemas|\$\w*ref|(pattern|additional|unevaluated|prefix)[PI]\w+)$/i;

/**
 * The library reports an error at every level above it, and for each branch of a union. This keeps one for each field.
 */
function issuesOf(errors: readonly OutputUnit[]): { path: string[]; message: string }[] {
  const issues = new Map<string, string>();
  let union: OutputUnit | undefined;
  for (const error of errors) {
    const { keyword, instanceLocation } = error;
    if (PASSED_ON.test(keyword)) continue;
    if (union && `${instanceLocation}/`.startsWith(`${union.instanceLocation}/`)) continue;
    if (keyword === "anyOf" || keyword === "oneOf") union = error;
    const message = keyword === "false" ? "Not permitted" : error.error.replace(/^Instance/, "The value");
    if (!issues.has(instanceLocation)) issues.set(instanceLocation, message.replace(/\.$/, ""));
  }
  const keyOf = (part: string): string => decodeURI(part).replaceAll("~1", "/").replaceAll("~0", "~");
  return [...issues].map(([location, message]) => ({ path: location.split("/").slice(1).map(keyOf), message }));
}

/** What an absent field becomes. An object with no default of its own is made of its keys' defaults, if those suffice. */
function defaultOf(field: Rules): unknown {
  if (field.default !== undefined) return structuredClone(field.default);
  const keys = Object.keys(defaultsOf(field));
  return keys.length > 0 && (field.required ?? []).every((key) => keys.includes(key)) ? {} : undefined;
}

function withDefaults(rules: Rules, value: unknown): unknown {
  if (Array.isArray(value))
    return value.map((item, i) => withDefaults(rules.prefixItems?.[i] ?? rules.items ?? {}, item));
  if (!isJsonObject(value)) return value;
  const shape = shapeOf(rules, value);
  const fields = new Map([...propertiesOf(rules), ...propertiesOf(shape)]);
  const ruleOf = (key: string): Rules => fields.get(key) ?? shape.additionalProperties ?? {};
  const values = new Map([...fields].map(([key, field]) => [key, defaultOf(field)]));
  for (const [key, given] of Object.entries(value)) values.set(key, given);
  const present = [...values].filter(([, one]) => one !== undefined);
  return Object.fromEntries(present.map(([key, one]) => [key, withDefaults(ruleOf(key), one)]));
}

/** Checks as a zod object does: it fills in defaults, drops keys that it does not know, and names each field at fault. */
export function fromJsonSchema(source: JsonObject): Schema<JsonObject> {
  const rules = schemaReader()(source);
  const draft = source.$schema ? undefined : "2020-12";
  const validator = new Validator(structuredClone(source), { draft, shortCircuit: false, formatAssertions: false });
  return {
    "~standard": {
      jsonSchema: { input: () => source },
      validate(given) {
        const value = withDefaults(rules, given);
        const { valid, errors } = validator.validate(value);
        return valid ? { value: knownValues(rules, value as JsonObject) } : { issues: issuesOf(errors) };
      },
    },
  };
}
