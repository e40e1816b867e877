import type { Schema } from "./schema.ts";
import { formatValue } from "./values.ts";

const MAX_LISTED = 12;

/** zod bounds every integer by the safe range, which says nothing to a person. */
const stated = (bound: number | undefined): number | undefined =>
  bound !== undefined && Math.abs(bound) < Number.MAX_SAFE_INTEGER ? bound : undefined;

function range(low: number | undefined, high: number | undefined): string | undefined {
  if (low !== undefined && high !== undefined) return low === high ? `${low}` : `${low} to ${high}`;
  return low !== undefined ? `at least ${low}` : high !== undefined ? `at most ${high}` : undefined;
}

function describeNumber(noun: string, schema: Schema): string {
  const { exclusiveMinimum: above, exclusiveMaximum: below, multipleOf } = schema;
  const [low, high] = [stated(schema.minimum), stated(schema.maximum)];
  const closed = low !== undefined && high !== undefined;
  const bounds = [
    range(low, high) && `${closed ? "from" : "of"} ${range(low, high)}`,
    above !== undefined && `above ${above}`,
    below !== undefined && `below ${below}`,
    multipleOf && `in steps of ${multipleOf}`,
  ].filter(Boolean);
  return `${noun} ${bounds.join(" and ")}`.trim();
}

function describeType(type: string, schema: Schema): string {
  if (type === "number" || type === "integer")
    return describeNumber(type === "number" ? "a number" : "an integer", schema);
  if (type === "string") {
    const length = range(schema.minLength, schema.maxLength);
    return `a text${length ? ` of ${length} characters` : ""}${schema.pattern ? ` that matches ${schema.pattern.slice(0, 80)}` : ""}`;
  }
  if (type === "array") {
    const length = range(schema.minItems, schema.maxItems);
    return `a list${length ? ` of ${length} items` : ""}${schema.uniqueItems ? " without repeats" : ""}`;
  }
  return type === "boolean" ? "true or false" : type === "object" ? "an object" : "null";
}

/** What a schema permits, such as "a number from 0 to 30". `type` is assumed where it states none. */
export function describeSchema(schema: Schema, type: string): string {
  const list = (parts: string[], all: number): string => `${parts.join(", ")}${all > parts.length ? ", …" : ""}`;
  if (schema.enum) {
    const choices = schema.enum.slice(0, MAX_LISTED).map((choice) => formatValue(choice, 40));
    return choices.length > 1 ? `one of ${list(choices, schema.enum.length)}` : (choices[0] ?? "nothing");
  }
  if (schema.anyOf && !schema.type) {
    const branches = schema.anyOf
      .slice(0, MAX_LISTED)
      .map((branch) => describeSchema({ ...branch, anyOf: undefined }, type));
    return `one of: ${list([...new Set(branches)], new Set(branches).size + schema.anyOf.length - branches.length)}`;
  }
  return (schema.type ?? [type]).map((one) => describeType(one, schema)).join(" or ");
}
