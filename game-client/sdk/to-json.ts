import type { Channel } from "./orders.ts";

/** JSON of what games really pass: errors, maps, sets, typed arrays, big integers. Throws on a cycle. */
export function toJson(payload: object, channel: Channel): string {
  return JSON.stringify(payload, (key, value: unknown) => {
    if (typeof value === "number" && !Number.isFinite(value)) {
      channel.lose("nonFinite", `"${key}" was ${value}, which JSON cannot carry, and is left out.`);
      return undefined;
    }
    if (typeof value === "bigint") return value.toString();
    if (typeof value !== "object") return value;
    if (value instanceof Error) return { ...value, name: value.name, message: value.message, stack: value.stack };
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Set || ArrayBuffer.isView(value)) return Array.from(value as Iterable<unknown>);
    return value;
  });
}
