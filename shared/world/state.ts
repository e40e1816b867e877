import type { BodyState, StateValue } from "../kinds/physics.ts";
import { isJsonObject } from "../protocol/json-object.ts";
import { protocolLimits } from "../protocol/limits.ts";

const { maxStateKeys, maxStateChars } = protocolLimits;

export const isStateValue = (value: unknown): value is StateValue =>
  typeof value === "string" || typeof value === "boolean" || Number.isFinite(value);

const shortened = (value: StateValue): StateValue =>
  typeof value === "string" ? value.slice(0, maxStateChars) : value;

/** A copy of an object's numbers, strings and booleans. `known` is returned in its place if it holds the same. */
export function stateOf(fields: unknown, known?: BodyState): BodyState | undefined {
  if (!isJsonObject(fields)) return undefined;
  let count = 0;
  let isSame = true;
  for (const key in fields) {
    const value = fields[key];
    if (!isStateValue(value)) continue;
    isSame &&= known?.[key] === shortened(value);
    if (++count === maxStateKeys) break;
  }
  if (count === 0) return undefined;
  if (isSame) for (const _ in known) count--;
  if (isSame && count === 0) return known;
  const entries: [string, StateValue][] = [];
  for (const key in fields) {
    const value = fields[key];
    if (isStateValue(value) && entries.push([key, shortened(value)]) === maxStateKeys) break;
  }
  return Object.fromEntries(entries);
}
