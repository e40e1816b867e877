// Unknown fields are ignored, so a game may have long used a name that the protocol takes up later. Such a field is
// lenient: in another form than the protocol's it is a misfit, which is read as absent and named under problems.
import type { z } from "zod";
import { describeIssue, isAbsent, type JsonObject, optional } from "./fields.ts";

const forms = new WeakMap<z.ZodType, z.ZodType>();
/** Beside the values and not in them, since the API answers with those as they are. */
const misfits = new WeakMap<object, string>();

/** An optional field that never makes a payload unreadable. */
export function lenient<T extends z.ZodType>(form: T): ReturnType<typeof optional<T>> {
  // `z.compile` takes a constant here, and no callback. Inside `optional`, it costs nothing if the field is absent.
  const field = optional(form.optional().catch(undefined)) as ReturnType<typeof optional<T>>;
  forms.set(field, form);
  return field;
}

type ObjectSchema = { shape: Record<string, z.ZodType> };

/** The protocol's form of each of an object's lenient fields, by name. */
export const lenientFields = ({ shape }: ObjectSchema): Map<string, z.ZodType> =>
  new Map(
    Object.entries(shape).flatMap(([name, field]) => {
      const form = forms.get(field);
      return form ? [[name, form]] : [];
    }),
  );

/** For a lenient field. `read` is what the schema made of `given`. */
export const isMisfit = (name: string, given: JsonObject, read: JsonObject): boolean =>
  read[name] === undefined && !isAbsent(given[name]);

/** Says what is wrong with an object's first misfit. */
type MisfitFinder = (given: JsonObject, read: JsonObject) => string | undefined;

export function misfitFinder(schema: ObjectSchema): MisfitFinder {
  const fields = [...lenientFields(schema)];
  return (given, read) => {
    for (const [name, form] of fields) {
      const error = isMisfit(name, given, read) && form.safeParse(given[name]).error;
      if (error) return describeIssue(error, name);
    }
    return undefined;
  };
}

/** The same for the objects of the list `name`. */
export function findMisfitIn(
  name: string,
  find: MisfitFinder,
  json: JsonObject,
  read: JsonObject[] = [],
): string | undefined {
  for (const [i, item] of read.entries()) {
    const misfit = find((json[name] as JsonObject[])[i] as JsonObject, item);
    if (misfit) return `${name}[${i}].${misfit}`;
  }
  return undefined;
}

/** Returns the value, of which `misfitFlaw` will tell the misfit. */
export function withMisfit<T extends object>(value: T, misfit: string | undefined): T {
  if (misfit) misfits.set(value, misfit);
  return value;
}

/** Makes a reader note the misfits at the top of its payloads. */
export function notingMisfits<T extends JsonObject>(
  read: (schema: z.ZodType<T>) => (json: JsonObject) => T,
  schema: z.ZodType<T> & ObjectSchema,
): (json: JsonObject) => T {
  const [parse, find] = [read(schema), misfitFinder(schema)];
  return (json) => {
    const value = parse(json);
    return withMisfit(value, find(json, value));
  };
}

export const misfitOf = (value: object): string | undefined => misfits.get(value);

/** A kind's `flaw`. */
export function misfitFlaw(value: object): string | undefined {
  const misfit = misfitOf(value);
  return misfit && `${misfit}. The field is taken as the game's own, and the rest is read; correct or rename it.`;
}
