import { analyse } from "../../shared/analysis/analyzer.ts";
import { compare, type Digest, digest, type Group } from "../../shared/analysis/compare/compare.ts";
import { DEFAULT_CONFIDENCE, DEFAULT_THRESHOLD } from "../../shared/analysis/difference.ts";
import { toSecond } from "../../shared/analysis/findings/seconds.ts";
import type { Span } from "../../shared/analysis/span.ts";
import { roundToUs, summarise } from "../../shared/analysis/summary.ts";
import { emptyBatch, type FrameBatch } from "../../shared/protocol/profile/frame-batch.ts";
import { correlated, normals } from "./simulated-frames.ts";

/** Frame times that stray 10% from their mean. */
export function simulatedRun(frames: number, meanMs: number, noise: () => number) {
  const batch = emptyBatch(frames, 0);
  let t = 0;
  for (let i = 0; i < frames; i++) {
    const ms = roundToUs(meanMs * (1 + 0.1 * noise()));
    batch.t[i] = t;
    batch.ms[i] = ms;
    t += ms;
  }
  return { batch, span: { from: 0, to: t }, seconds: () => summarise(batch).map(toSecond) };
}

export const digestOf = (batch: FrameBatch, spans: Span[]): Digest => digest(analyse([batch], spans));

/**
 * How often two builds are called slower and faster. Each has five one-minute sessions on the same five devices,
 * each session with its own offset of deviation 2% and frames with an autocorrelation of 0.9.
 */
export function simulateComparisons(setup: { trials: number; slowdown: number; threshold?: number }) {
  const { trials, slowdown, threshold = DEFAULT_THRESHOLD } = setup;
  const normal = normals(1);
  const build = (meanMs: number): Group => ({
    leftOut: 0,
    sessions: ["a", "b", "c", "d", "e"].map((device) => {
      const { batch, span } = simulatedRun(3600, meanMs * (1 + 0.02 * normal()), correlated(normal, 0.9));
      return { device, digest: digestOf(batch, [span]) };
    }),
  });
  const options = { metric: "mean", threshold, confidence: DEFAULT_CONFIDENCE } as const;
  const verdicts = Array.from(
    { length: trials },
    () => compare(build(16), build(16 * (1 + slowdown)), options).verdict,
  );
  const rate = (wanted: string): number => verdicts.filter((verdict) => verdict === wanted).length / trials;
  return { slower: rate("slower"), faster: rate("faster") };
}
