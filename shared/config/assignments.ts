import type { JsonObject } from "../protocol/fields.ts";
import { type Schema, schemaAt } from "./schema.ts";
import { type Path, valueAt, whyUnsendable, withValue } from "./values.ts";

/** What is known of the keys, to tell a key with a dot in it from a nested one, and the text "7" from 7. */
interface Known {
  schema?: Schema;
  values: JsonObject;
}

/** Reads `theme.tile`, or `audio\.volume` for a dot inside a key. A known key needs no backslash. */
export function parsePath(text: string, { schema, values }: Known): Path {
  if (schemaAt(schema, [text]) || valueAt(values, [text]) !== undefined) return [text];
  const path = (text.match(/(\\.|[^.])+/gs) ?? []).map((key) => key.replace(/\\(.)/gs, "$1"));
  if (path.length === 0) throw new Error(`"${text}" names no key. Write key=value, such as gravity=3.7.`);
  return path;
}

function parseValue(text: string, field: Schema | undefined): unknown {
  const takesOnlyText = field?.type?.every((type) => type === "string") === true;
  try {
    const value: unknown = JSON.parse(text.trim());
    return takesOnlyText && typeof value !== "string" ? text : value;
  } catch (error) {
    if (takesOnlyText || !/^\s*[[{]/.test(text)) return text;
    throw new Error(
      `${text} is not JSON (${error instanceof Error ? error.message : error}). Quote it for your shell.`,
    );
  }
}

/** Applies `key=value` pairs. A value is JSON or, failing that, text. */
export function assign(pairs: readonly string[], known: Known): JsonObject {
  const assigned = pairs.reduce((values, pair) => {
    const at = pair.indexOf("=");
    if (at < 0) throw new Error(`"${pair}" has no value. Write key=value, such as gravity=3.7.`);
    const path = parsePath(pair.slice(0, at).trim(), known);
    return withValue(values, path, parseValue(pair.slice(at + 1), schemaAt(known.schema, path)));
  }, known.values);
  const fault = whyUnsendable(assigned);
  if (fault) throw new Error(`The values ${fault}.`);
  return assigned;
}
