import { mean, sampleVariance } from "simple-statistics";
import { criticalT } from "./student.ts";

/** With fewer independent values on a side, their spread is anyone's guess. */
export const MIN_UNITS = 3;

export const verdicts = ["slower", "faster", "unchanged", "too-little-data"] as const;
export type Verdict = (typeof verdicts)[number];

export interface Strictness {
  /** A change must be larger than this share of the baseline to count. */
  threshold?: number;
  confidence?: number;
}

export const DEFAULT_THRESHOLD = 0.02;
export const DEFAULT_CONFIDENCE = 0.95;

/** A figure of one side, and the independent measurements of it whose spread tells how sure it is. */
export interface Sample {
  value: number;
  units: readonly number[];
}

/** Side `b` against the baseline `a`. Shares are of `a`, and absent where that is 0. */
export interface Difference {
  a: number;
  b: number;
  changeMs: number;
  change?: number;
  /** Absent if there is too little data. The low end is never a fall of more than the whole baseline. */
  intervalMs?: [low: number, high: number];
  interval?: [low: number, high: number];
  verdict: Verdict;
}

export const sampleOf = (units: readonly number[]): Sample => ({
  value: units.length > 0 ? mean([...units]) : 0,
  units,
});

const varianceOfMean = (units: readonly number[]): number => sampleVariance([...units]) / units.length;

/** Welch's standard error and degrees of freedom, which do not assume that both sides vary alike. */
function unpairedError(a: readonly number[], b: readonly number[]) {
  const [ofA, ofB] = [varianceOfMean(a), varianceOfMean(b)];
  const freedom = (ofA + ofB) ** 2 / (ofA ** 2 / (a.length - 1) + ofB ** 2 / (b.length - 1));
  return { error: Math.sqrt(ofA + ofB), freedom };
}

function pairedError(a: readonly number[], b: readonly number[]) {
  return { error: Math.sqrt(varianceOfMean(b.map((value, i) => value - (a[i] ?? 0)))), freedom: a.length - 1 };
}

/**
 * `slower` and `faster` mean that the interval leaves out 0 and that the change is past the threshold.
 * With `paired`, the units at one index belong together.
 */
export function differ(a: Sample, b: Sample, options: Strictness & { paired?: boolean } = {}): Difference {
  const { threshold = DEFAULT_THRESHOLD, confidence = DEFAULT_CONFIDENCE, paired } = options;
  const changeMs = b.value - a.value;
  const plain = { a: a.value, b: b.value, changeMs, change: a.value > 0 ? changeMs / a.value : undefined };
  if (Math.min(a.units.length, b.units.length) < MIN_UNITS) return { ...plain, verdict: "too-little-data" };

  const { error, freedom } = (paired ? pairedError : unpairedError)(a.units, b.units);
  const reachMs = error > 0 ? error * criticalT(confidence, freedom) : 0;
  const [low, high] = [Math.max(changeMs - reachMs, -a.value), changeMs + reachMs];
  // The last term keeps the rounding of two equal sums from passing as a change.
  const counts = Math.abs(changeMs) > Math.max(reachMs, threshold * a.value, 1e-9);
  return {
    ...plain,
    intervalMs: [low, high],
    interval: a.value > 0 ? [low / a.value, high / a.value] : undefined,
    verdict: counts ? (changeMs > 0 ? "slower" : "faster") : "unchanged",
  };
}

/** Compares two groups that have one independent value for each member, such as each device's p95 frame time. */
export const compareGroups = (a: readonly number[], b: readonly number[], options?: Strictness): Difference =>
  differ(sampleOf(a), sampleOf(b), options);
