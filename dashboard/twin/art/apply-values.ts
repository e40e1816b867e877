import { Color, Euler, Plane, Vector2, Vector3 } from "three";
import type { Fields } from "../../../shared/world/look-fields.ts";
import type { LookValues } from "../../../shared/world/looks.ts";

/** Sets those of `fields` that the target has. A value that is absent, or of the wrong type, gets its default. */
export function applyValues(target: object, fields: Fields, values: LookValues): void {
  for (const [name, usual] of Object.entries(fields)) {
    if (!(name in target)) continue;
    const given = values[name];
    const value = typeof given === typeof usual && given !== undefined ? given : usual;
    const own: unknown = Reflect.get(target, name);
    if (typeof value !== "object") Reflect.set(target, name, value);
    else {
      const [a = 0, b = 0, c = 0] = value;
      if (own instanceof Color) own.setRGB(a, b, c);
      else if (own instanceof Euler) own.set(a, b, c);
      else if (own instanceof Vector2) own.set(a, b);
    }
  }
}

export const numberIn = (values: LookValues | undefined, name: string, usual: number): number =>
  typeof values?.[name] === "number" ? values[name] : usual;

export const numbersIn = (values: LookValues | undefined, name: string): number[] | undefined =>
  Array.isArray(values?.[name]) ? values[name] : undefined;

export function planesIn(values: LookValues | undefined): Plane[] {
  const numbers = numbersIn(values, "clippingPlanes") ?? [];
  return Array.from(
    { length: numbers.length >> 2 },
    (_, i) => new Plane(new Vector3().fromArray(numbers, i * 4), numbers[i * 4 + 3]),
  );
}
