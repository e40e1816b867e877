import { InvalidArgumentError } from "commander";

const UNIT_MS = new Map(Object.entries({ ms: 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000, d: 86_400_000 }));

/** Reads a flag such as `90s` or `5m` as milliseconds. A bare number is seconds. */
export function durationMs(text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?([a-z]*)$/.exec(text.trim()) ?? [];
  const ms = Number(amount) * (UNIT_MS.get(unit || "s") ?? Number.NaN);
  if (Number.isNaN(ms)) throw new InvalidArgumentError("Give a time such as 500ms, 90s, 5m, 2h or 1d.");
  return ms;
}
