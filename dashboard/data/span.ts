import type { Span } from "../../shared/analysis/span.ts";

export type { Span };

export const clamp = (value: number, least: number, most: number): number => Math.min(Math.max(value, least), most);

export const lengthOf = (span: Span): number => span.to - span.from;

/** Where a time stands in a span, for CSS. */
export const percentOf = (t: number, span: Span): string => `${((t - span.from) / lengthOf(span)) * 100}%`;

/** A cursor may stand on either end of a span, so `holds` and `overlap` include both. */
export const holds = (span: Span | undefined, t: number): boolean => !!span && span.from <= t && t <= span.to;

export function overlap(a: Span | undefined, b: Span): Span | undefined {
  if (!a) return undefined;
  const shared = { from: Math.max(a.from, b.from), to: Math.min(a.to, b.to) };
  return shared.from <= shared.to ? shared : undefined;
}
