import type { FrameBatch } from "../protocol/profile/frame-batch.ts";

/** The frames that begin in one second of a session. Plain data, so that it can be stored as JSON. */
export interface FrameSummary {
  /** The second's start, in session milliseconds. */
  t: number;
  frames: number;
  totalMs: number;
  maxMs: number;
}

export const mergeSummaries = (a: FrameSummary, b: FrameSummary): FrameSummary => ({
  t: Math.min(a.t, b.t),
  frames: a.frames + b.frames,
  totalMs: a.totalMs + b.totalMs,
  maxMs: Math.max(a.maxMs, b.maxMs),
});

/** One summary for each second in which frames of the batch begin. */
export function summarise(batch: FrameBatch): FrameSummary[] {
  const seconds = new Map<number, FrameSummary>();
  for (const [i, ms] of batch.ms.entries()) {
    const frame = { t: Math.floor((batch.t[i] ?? 0) / 1000) * 1000, frames: 1, totalMs: ms, maxMs: ms };
    const known = seconds.get(frame.t);
    seconds.set(frame.t, known ? mergeSummaries(known, frame) : frame);
  }
  return [...seconds.values()];
}
