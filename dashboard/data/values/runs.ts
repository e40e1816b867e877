import { type Reading, type Sample, sameReading } from "../../../shared/values/reading.ts";
import type { Span } from "../span.ts";

/** A stretch of a value's history, thinned in steps of `stepMs`. */
export interface Tile extends Span {
  samples: Sample[];
  stepMs: number;
}

/** A span in which a value did not change. Near either end, thinning may have hidden changes. */
export interface Run extends Span {
  value: Reading;
  stepMs: number;
}

/** Turns tiles into runs, joining a value that holds from one tile into the next. */
export function runsOf(tiles: Tile[]): Run[] {
  const runs: Run[] = [];
  for (const { samples, stepMs, to: tileEnd } of tiles) {
    for (const [i, { t, value }] of samples.entries()) {
      const [last, to] = [runs.at(-1), samples[i + 1]?.t ?? tileEnd];
      if (last?.to === t && sameReading(last.value, value)) last.to = to;
      else runs.push({ from: t, to, value, stepMs });
    }
  }
  return runs;
}

/** The time up to which the runs show no change from `t` on. A search for the next change can start there. */
export function quietUntil(runs: Run[], t: number, way: "previous" | "next"): number {
  for (const { from, to, stepMs } of runs) {
    // Allow two steps at each end, since the console and then the page have each thinned the samples.
    const [first, last] = [from + 2 * stepMs, to - 2 * stepMs];
    if (first <= t && t <= last) return way === "next" ? last : first;
  }
  return t;
}
