import { messageOf } from "./names.ts";
import { isError } from "./to-json.ts";

const MAX_CHARS = 2000;
const MAX_MEMBERS = 10;

const inBrief = (value: unknown): string =>
  Object(value) === value ? (Array.isArray(value) ? "[…]" : "{…}") : messageOf(value).slice(0, MAX_CHARS);

/** Describes a value only one level deep, since a game may log its whole world. */
function describe(value: unknown): string {
  if (isError(value)) return `${value.name}: ${value.message}`;
  if (typeof value !== "object" || value === null) return inBrief(value);
  if (Array.isArray(value) || ArrayBuffer.isView(value))
    return `[${Array.prototype.slice.call(value, 0, MAX_MEMBERS).map(inBrief).join(", ")}]`;
  if (value instanceof URL || value instanceof Date) return String(value);
  const fields = Object.keys(value).slice(0, MAX_MEMBERS);
  if (fields.length === 0) return Object.prototype.toString.call(value);
  return `{${fields.map((key) => `${key}: ${inBrief(Reflect.get(value, key))}`).join(", ")}}`;
}

/** Joins the arguments of `console.error` or `console.warn` into one text, with `%s` and the like filled in. */
export function loggedText([first, ...rest]: unknown[]): string {
  const fill = (mark: string): string => {
    if (rest.length === 0) return mark;
    const value = rest.shift();
    return mark === "%c" ? "" : describe(value);
  };
  const head = typeof first === "string" ? describe(first).replace(/%[sdifoOc]/g, fill) : describe(first);
  return [head, ...rest.slice(0, MAX_MEMBERS).map(describe)].join(" ").slice(0, MAX_CHARS);
}
