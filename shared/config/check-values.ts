import { isJsonObject } from "../protocol/fields.ts";
import { describeSchema } from "./describe-schema.ts";
import { patternTester } from "./patterns.ts";
import { permitsNothing, type Schema } from "./schema.ts";
import { canonicalJson, formatPath, formatValue, own, type Path } from "./values.ts";

// General JSON Schema validators trust their schema: one backtracking pattern or one fan of `anyOf` stops the
// process. This one counts its work, and knows that a layer sets only some of an object's keys.

const BASE_STEPS = 10_000;
const STEPS_PER_CHAR = 20;
const MAX_FAULTS = 20;

export interface Fault {
  path: Path;
  /** Names the field, the value and what is permitted. */
  message: string;
}

/** `partial` values may lack required keys, except inside arrays, which are never merged. */
export type CheckValues = (schema: Schema, values: unknown, partial: boolean) => Fault[];

const typeOf = (value: unknown): string => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);

const within = (size: number, low = -Infinity, high = Infinity): boolean => size >= low && size <= high;

function fitsNumber(schema: Schema, value: number): boolean {
  const { minimum, maximum, exclusiveMinimum = -Infinity, exclusiveMaximum = Infinity, multipleOf } = schema;
  // 0.3 is a multiple of 0.1 to the person who typed it, and so is a 32-bit float's 0.1.
  const steps = multipleOf ? value / multipleOf : 0;
  const onStep = !(Math.abs(steps - Math.round(steps)) > 1e-6 * Math.min(1000, Math.max(1, Math.abs(steps))));
  return within(value, minimum, maximum) && value > exclusiveMinimum && value < exclusiveMaximum && onStep;
}

/** Returns the checker for one request. A check takes time in proportion to its values, whatever the schema. */
export function valueChecker(): CheckValues {
  const matches = patternTester();
  let stepsLeft = 0;

  function textOf(value: unknown): string {
    const text = canonicalJson(value);
    stepsLeft -= 1 + (text.length >> 3);
    return text;
  }

  /** The rules about the value itself, without those about its members. */
  function fits(schema: Schema, value: unknown): boolean {
    const typed = schema.type?.some(
      (type) => type === typeOf(value) || (type === "integer" && Number.isInteger(value)),
    );
    if (typed === false) return false;
    if (schema.enum) {
      const text = textOf(value);
      if (!schema.enum.some((choice) => textOf(choice) === text)) return false;
    }
    if (typeof value === "number") return fitsNumber(schema, value);
    if (typeof value === "string") {
      stepsLeft -= (value.length + (schema.pattern?.length ?? 0)) >> 3;
      const sized = within([...value].length, schema.minLength, schema.maxLength);
      return sized && (schema.pattern === undefined || matches(schema.pattern, value));
    }
    if (!Array.isArray(value)) return true;
    const unique = !schema.uniqueItems || new Set(value.map(textOf)).size === value.length;
    return unique && within(value.length, schema.minItems, schema.maxItems);
  }

  /** A value of `undefined` is a required key that is missing. */
  function* misfits(schema: Schema, value: unknown, path: Path, partial: boolean): Generator<[Schema, unknown, Path]> {
    if (--stepsLeft < 0) return;
    const passes = (branch: Schema): boolean => misfits(branch, value, path, partial).next().done === true;
    if (!fits(schema, value) || schema.anyOf?.some(passes) === false) return yield [schema, value, path];
    for (const part of schema.allOf ?? []) if (stepsLeft > 0) yield* misfits(part, value, path, partial);
    if (Array.isArray(value)) {
      stepsLeft -= value.length;
      for (const [i, item] of value.entries()) {
        const rule = schema.prefixItems?.[i] ?? schema.items;
        if (rule) yield* misfits(rule, item, [...path, `${i}`], false);
      }
    } else if (isJsonObject(value)) {
      for (const [key, member] of Object.entries(value)) {
        stepsLeft--;
        const rule = own(schema.properties, key) ?? schema.additionalProperties;
        if (rule) yield* misfits(rule, member, [...path, key], partial);
      }
      for (const key of partial ? [] : (schema.required ?? [])) {
        stepsLeft--;
        const rule = own(schema.properties, key) ?? {};
        if (!Object.hasOwn(value, key) && rule.default === undefined) yield [rule, undefined, [...path, key]];
      }
    }
  }

  return (schema, values, partial) => {
    stepsLeft = BASE_STEPS + STEPS_PER_CHAR * JSON.stringify(values).length;
    const faults: Fault[] = [];
    for (const [rule, value, path] of misfits(schema, values, [], partial)) {
      if (faults.push({ path, message: describeFault(rule, value, path) }) === MAX_FAULTS) break;
    }
    return faults;
  };
}

function describeFault(rule: Schema, value: unknown, path: Path): string {
  const field = formatPath(path) || "the value";
  if (permitsNothing(rule)) return `${field} is not permitted`;
  if (value !== undefined) return `${field} must be ${describeSchema(rule, typeOf(value))}, not ${formatValue(value)}`;
  return `${field} is missing${rule.type || rule.enum ? `; it must be ${describeSchema(rule, "")}` : ""}`;
}
