import { lengthOf, type Span } from "../../data/span.ts";

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const STEPS_MS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[1, 2, 5, 10, 15, 30].map((count) => count * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((count) => count * MINUTE),
  ...[1, 2, 3, 6, 12, 24].map((count) => count * HOUR),
];

/** At most about `count` round times in a span, and the decimals of a second that tell them apart. */
export function ticksOf(span: Span, count: number): { times: number[]; decimals: number } {
  const leastMs = lengthOf(span) / Math.max(1, count);
  const stepMs = STEPS_MS.find((ms) => ms >= leastMs) ?? Math.ceil(leastMs / (24 * HOUR)) * 24 * HOUR;
  const times: number[] = [];
  for (let t = Math.ceil(span.from / stepMs) * stepMs; t <= span.to; t += stepMs) times.push(t);
  return { times, decimals: Math.max(0, 3 - Math.floor(Math.log10(stepMs))) };
}
