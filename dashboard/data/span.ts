/** A range of session milliseconds. */
export interface Span {
  from: number;
  to: number;
}

export const clamp = (value: number, least: number, most: number): number => Math.min(Math.max(value, least), most);

export const lengthOf = (span: Span): number => span.to - span.from;

export const holds = (span: Span | undefined, t: number): boolean => !!span && span.from <= t && t <= span.to;

export function overlap(a: Span | undefined, b: Span): Span | undefined {
  if (!a) return undefined;
  const shared = { from: Math.max(a.from, b.from), to: Math.min(a.to, b.to) };
  return shared.from <= shared.to ? shared : undefined;
}
