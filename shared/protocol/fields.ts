import { z } from "zod";
// Not through `z.core`, which would bring every locale into a bundle.
import { toDotPath } from "zod/v4/core";
import { isJsonObject, type JsonObject } from "./json-object.ts";
import { protocolLimits } from "./limits.ts";

/** Serialisers that cannot leave a field out write `null` or `""`. */
export const isAbsent = (value: unknown): boolean => value === undefined || value === null || value === "";

export const optional = <T extends z.ZodType>(schema: T): z.ZodOptional<z.ZodType<z.output<T> | undefined>> =>
  z.preprocess((value) => (isAbsent(value) ? undefined : value), schema.optional()).optional();

export const nameSchema = z.string().min(1).max(protocolLimits.maxNameChars);

export { isJsonObject, type JsonObject };

/** Passes the object through untouched: `z.record` would drop a key named `__proto__`. */
export const jsonObjectSchema = z.custom<JsonObject>(isJsonObject, "must be a JSON object");

/** A column of a packed form. A plain loop is up to 50 times as fast as `z.array(z.int())`. */
function isIntegers(value: unknown): value is number[] {
  if (!Array.isArray(value)) return false;
  for (let i = 0; i < value.length; i++) if (!Number.isSafeInteger(value[i])) return false;
  return true;
}

export const integersSchema = z.custom<number[]>(isIntegers, "must be an array of integers");
export const numbersSchema = z.custom<number[]>(
  (value) => Array.isArray(value) && value.every(Number.isFinite),
  "must be an array of numbers",
);

export const vectorSchema = z.object({ x: z.number(), y: z.number(), z: optional(z.number()) });
export type Vector = z.output<typeof vectorSchema>;

/** A quaternion. All zeros, which is what an unset one serialises to, means absent. */
export const rotationSchema = optional(
  z
    .object({ x: z.number(), y: z.number(), z: z.number(), w: z.number() })
    .transform((q) => (q.x === 0 && q.y === 0 && q.z === 0 && q.w === 0 ? undefined : q)),
);

/** The first fault that zod found, led by the path of its field. `within` is the path of what was parsed. */
export function describeIssue(error: z.ZodError, ...within: string[]): string {
  const [issue] = error.issues;
  if (!issue) return error.message;
  const path = toDotPath([...within, ...issue.path]);
  return path ? `${path}: ${issue.message}` : issue.message;
}

export const bodyIdSchema = z.union([z.number(), nameSchema], { error: "must be a number or a string" });

export const assetNameSchema = z
  .string()
  .regex(/^[0-9a-fA-F]{64}$/, "must be the SHA-256 of the asset, as 64 hexadecimal digits")
  // PowerShell's Get-FileHash writes capitals.
  .toLowerCase();
