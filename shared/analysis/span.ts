import type { Range } from "../protocol/message.ts";

/** Session milliseconds, `from` included and `to` not. */
export interface Span {
  from: number;
  to: number;
}

export const spanOf = ({ from = 0, to = Number.MAX_SAFE_INTEGER }: Range = {}): Span => ({ from, to });

export function within(spans: readonly Span[], t: number): boolean {
  for (const { from, to } of spans) if (t >= from && t < to) return true;
  return false;
}

/** The parts of the spans that lie in `bounds`. */
export const clip = (spans: readonly Span[], bounds: Span): Span[] =>
  spans
    .map(({ from, to }) => ({ from: Math.max(from, bounds.from), to: Math.min(to, bounds.to) }))
    .filter(({ from, to }) => from < to);

/** From the start of the first span to the end of the last. They must be in order. */
export const extent = (spans: readonly Span[]): Span => ({ from: spans[0]?.from ?? 0, to: spans.at(-1)?.to ?? 0 });
