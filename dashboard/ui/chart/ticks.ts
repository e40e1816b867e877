import { lengthOf, type Span } from "../../data/span.ts";

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const STEPS_MS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[1, 2, 5, 10, 15, 30].map((count) => count * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((count) => count * MINUTE),
  ...[1, 2, 3, 6, 12, 24].map((count) => count * HOUR),
];

function roundTimes(span: Span, count: number): { times: number[]; stepMs: number; decimals: number } {
  const leastMs = lengthOf(span) / Math.max(1, count);
  const stepMs = STEPS_MS.find((ms) => ms >= leastMs) ?? Math.ceil(leastMs / DAY) * DAY;
  const times: number[] = [];
  for (let t = Math.ceil(span.from / stepMs) * stepMs; t <= span.to; t += stepMs) times.push(t);
  return { times, stepMs, decimals: Math.max(0, 3 - Math.floor(Math.log10(stepMs))) };
}

/** At most about `count` round times in a span, and the decimals of a second that tell them apart. */
export function ticksOf(span: Span, count: number): { times: number[]; decimals: number } {
  const { times, decimals } = roundTimes(span, count);
  return { times, decimals };
}

/** Like `ticksOf` for Unix times. They are round in the local zone, and show only enough to tell them apart. */
export function clockTicksOf(
  span: Span,
  count: number,
  locale?: string,
): { times: number[]; format(t: number): string } {
  const zoneMs = -new Date(span.from).getTimezoneOffset() * MINUTE;
  const { times, stepMs, decimals } = roundTimes({ from: span.from + zoneMs, to: span.to + zoneMs }, count);
  const formatter = new Intl.DateTimeFormat(locale, {
    ...(lengthOf(span) > 300 * DAY && { year: "numeric" }),
    ...(lengthOf(span) >= DAY && { month: "short", day: "numeric" }),
    ...(stepMs < DAY && { hour: "2-digit", minute: "2-digit", hourCycle: "h23" }),
    ...(stepMs < MINUTE && { second: "2-digit" }),
    ...(decimals > 0 && { fractionalSecondDigits: decimals as 1 | 2 | 3 }),
  });
  return { times: times.map((t) => t - zoneMs), format: (t) => formatter.format(t) };
}
