import type { Timeline } from "../../../../shared/timeline/timeline.ts";
import { lengthOf, type Span } from "../../../data/span.ts";

export interface FramePoints {
  /** The longest frame of each slice of the span, so that every spike survives. */
  points: { t: number; ms: number }[];
  frames: number;
  totalMs: number;
  /** The time at which the last frame ends. */
  endT: number;
}

/** The frames that begin in a span, as at most about `maxPoints` points. */
export function framePoints(timeline: Timeline, span: Span, maxPoints: number): FramePoints {
  const sliceMs = lengthOf(span) / (maxPoints - 1);
  const longest = new Map<number, { t: number; ms: number }>();
  let frames = 0;
  let totalMs = 0;
  let endT = span.from;
  for (const { value } of timeline.range("profile", span.from, span.to + 1)) {
    for (const [i, t] of value.t.entries()) {
      if (t < span.from || t > span.to) continue;
      const ms = value.ms[i] ?? 0;
      // Slices are fixed in session time, so that the line does not shimmer as the span moves.
      const slice = Math.floor(t / sliceMs);
      if (ms > (longest.get(slice)?.ms ?? -1)) longest.set(slice, { t, ms });
      frames++;
      totalMs += ms;
      endT = Math.max(endT, t + ms);
    }
  }
  return { points: [...longest.values()].sort((a, b) => a.t - b.t), frames, totalMs, endT };
}
