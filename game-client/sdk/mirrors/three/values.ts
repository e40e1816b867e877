import type { Plane } from "three";
import type { Fields } from "../../../../shared/world/look-fields.ts";
import type { LookValues } from "../../../../shared/world/looks.ts";

/** Rounds to five digits, so that noise in a computed number does not count as a change. */
export const short = (value: number): number =>
  Number.isInteger(value) ? value : Number.isFinite(value) ? Number(value.toPrecision(5)) : 0;

export const shortAll = (values: ArrayLike<number>): number[] => Array.from(values, short);

/** The numbers of a colour, a vector, an Euler or an array. */
export function numbersOf(value: object): number[] {
  const { r, g, b, x, y, z } = value as Record<string, number | undefined>;
  const numbers = Array.isArray(value) ? value : r !== undefined ? [r, g, b] : z !== undefined ? [x, y, z] : [x, y];
  return (numbers as number[]).map(short);
}

/** Reads some fields of an object, leaving out those that it lacks or that have their default value. */
export function valuesOf(source: object, fields: Fields, values: LookValues = {}): LookValues {
  for (const name in fields) {
    const value = (source as Record<string, unknown>)[name];
    const usual = fields[name];
    if (value === usual || value == null) continue;
    if (typeof usual === "boolean") {
      if (Boolean(value) !== usual) values[name] = !usual;
    } else if (typeof usual === "number") {
      if (Number.isFinite(value)) values[name] = short(value as number);
    } else if (typeof value === "object") {
      const numbers = numbersOf(value);
      if (usual?.some((one, i) => one !== numbers[i])) values[name] = numbers;
    }
  }
  return values;
}

/** Four numbers for each plane: its normal and its constant. */
export const planesOf = (planes: readonly Plane[]): number[] =>
  planes.slice(0, 8).flatMap(({ normal, constant }) => [...numbersOf(normal), short(constant)]);
