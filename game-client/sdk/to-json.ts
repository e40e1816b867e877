import type { Channel } from "./orders.ts";

/** A value with a cycle may lead to every object of the game, so only this much of it is written. */
const MAX_TANGLED = { objects: 500, depth: 12 };

/** Also true for an error from an iframe or another context, where `instanceof Error` is false. */
export const isError = (value: unknown): value is Error =>
  value instanceof Error || Object.prototype.toString.call(value) === "[object Error]";

function plainOf(value: object): object {
  if (isError(value)) {
    // None of these is enumerable. `error` and `suppressed` are a SuppressedError's, and `code` a DOMException's.
    const { name, message, stack, cause, errors, error, suppressed, code } = value as Error & Record<string, unknown>;
    return { ...value, name, message, stack, code, cause, errors, error, suppressed };
  }
  if (value instanceof Map) return Object.fromEntries(value);
  return value instanceof Set || ArrayBuffer.isView(value) ? Array.from(value as Iterable<unknown>) : value;
}

type Tidy = (text: string) => string;

/** `cut` may replace an object with a text such as "[Circular]". */
function write(
  payload: object,
  channel: Channel,
  tidy?: Tidy,
  cut?: (value: object, holder: object) => string | object,
): string {
  const nonFinite: string[] = [];
  // Each object is converted once, or `JSON.stringify` would not notice a cycle through it.
  const copies = new Map<object, object>();
  const json = JSON.stringify(payload, function (this: object, key, value: unknown) {
    if (typeof value === "number" && !Number.isFinite(value)) {
      nonFinite.push(`"${key}" was ${value}, which JSON cannot carry, and is left out.`);
      return undefined;
    }
    if (tidy && typeof value === "string") return tidy(value);
    if (typeof value === "bigint") return value.toString();
    if (typeof value !== "object" || value === null) return value;
    const plain = copies.get(value) ?? plainOf(value);
    if (plain !== value) copies.set(value, plain);
    return cut ? cut(plain, this) : plain;
  });
  for (const why of nonFinite) channel.lose("nonFinite", why);
  return json;
}

/** Like `JSON.stringify`, but also takes errors, maps, sets, typed arrays, big integers and cycles. */
export function toJson(payload: object, channel: Channel, tidy?: Tidy): string {
  try {
    return write(payload, channel, tidy);
  } catch {
    // A cycle is the usual cause, so try again and cut cycles. Any other error is thrown again.
    const depths = new Map<object, number>();
    return write(payload, channel, tidy, (value, holder) => {
      if (depths.has(value)) return "[Circular]";
      const depth = (depths.get(holder) ?? 0) + 1;
      if (depth > MAX_TANGLED.depth || depths.size >= MAX_TANGLED.objects) return "[Cut]";
      depths.set(value, depth);
      return value;
    });
  }
}
