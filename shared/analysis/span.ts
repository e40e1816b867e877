import type { Range } from "../protocol/message.ts";
import { firstIndex } from "../timeline/track.ts";

/** Session milliseconds, `from` included and `to` not. */
export interface Span {
  from: number;
  to: number;
}

export const spanOf = ({ from = 0, to = Number.MAX_SAFE_INTEGER }: Range = {}): Span => ({ from, to });

/** Sums of frame times are inexact: after three frames of 16.7 ms, the fourth begins at 50.099999999999994. */
const SUM_ERROR_MS = 1e-6;

/** Moves both edges just ahead of any frame that was meant to begin on them. */
export const snapped = ({ from, to }: Span): Span => ({ from: from - SUM_ERROR_MS, to: to - SUM_ERROR_MS });

/** Whether any of the spans, which must be in order, holds `t`. */
export const within = (spans: readonly Span[], t: number): boolean =>
  (spans[firstIndex(spans, (span) => span.to > t)]?.from ?? Infinity) <= t;

/** The parts of the spans that lie in `bounds`. */
export const clip = (spans: readonly Span[], bounds: Span): Span[] =>
  spans
    .map(({ from, to }) => ({ from: Math.max(from, bounds.from), to: Math.min(to, bounds.to) }))
    .filter(({ from, to }) => from < to);

/** From the start of the first span to the end of the last. They must be in order. */
export const extent = (spans: readonly Span[]): Span => ({ from: spans[0]?.from ?? 0, to: spans.at(-1)?.to ?? 0 });

/** The same time as spans in order that do not touch each other. */
export function join(spans: readonly Span[]): Span[] {
  const joined: Span[] = [];
  for (const { from, to } of spans.toSorted((a, b) => a.from - b.from)) {
    const last = joined.at(-1);
    if (last && from <= last.to) last.to = Math.max(last.to, to);
    else if (from < to) joined.push({ from, to });
  }
  return joined;
}
