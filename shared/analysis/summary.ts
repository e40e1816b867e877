import type { FrameBatch } from "../kinds/profile/frame-batch.ts";
import type { Pause } from "../kinds/profile.ts";

export const SUMMARY_MS = 1000;

/**
 * The frames and pauses that begin in one second of a session. Plain data, so that it can be stored as JSON,
 * and flat, because a ten-hour overview parses 36,000 of them. What was not measured is absent.
 */
export interface FrameSummary {
  /** The second's start, in session milliseconds. */
  t: number;
  /** 0 if only a pause begins in it. */
  frames: number;
  totalMs: number;
  maxMs: number;
  /** The start of the longest frame. */
  maxT: number;
  /** The second longest frame, which shows whether a hitch is alone. Absent for a single frame, and in older stores. */
  nextMs?: number;
  /** Summed over the `cpuFrames` that measured it. */
  cpuMs?: number;
  cpuFrames?: number;
  gpuMs?: number;
  gpuFrames?: number;
  counters?: string[];
  /** The least and the greatest value of each counter in turn. */
  ranges?: number[];
  pauses?: Pause[];
}

/** Rounds to the protocol's precision of a microsecond. A sum of floats would otherwise take 17 digits in JSON. */
export const roundToUs = (ms: number): number => Math.round(ms * 1000) / 1000;

export const secondOf = (t: number): number => Math.floor(t / SUMMARY_MS) * SUMMARY_MS;

/** Leaves both as they are. The result does not depend on their order, but for the order of its lists. */
export function mergeSummaries(a: FrameSummary, b: FrameSummary): FrameSummary {
  const worst = b.maxMs > a.maxMs || a.frames === 0 || (b.frames > 0 && b.maxMs === a.maxMs && b.maxT < a.maxT) ? b : a;
  const merged: FrameSummary = {
    t: Math.min(a.t, b.t),
    frames: a.frames + b.frames,
    totalMs: roundToUs(a.totalMs + b.totalMs),
    maxMs: worst.maxMs,
    maxT: worst.maxT,
  };
  if (merged.frames > 1 && [a, b].every(({ frames, nextMs }) => frames <= 1 || nextMs !== undefined)) {
    merged.nextMs = Math.max(Math.min(a.maxMs, b.maxMs), worst.nextMs ?? 0);
  }
  if (a.cpuFrames || b.cpuFrames) {
    merged.cpuMs = roundToUs((a.cpuMs ?? 0) + (b.cpuMs ?? 0));
    merged.cpuFrames = (a.cpuFrames ?? 0) + (b.cpuFrames ?? 0);
  }
  if (a.gpuFrames || b.gpuFrames) {
    merged.gpuMs = roundToUs((a.gpuMs ?? 0) + (b.gpuMs ?? 0));
    merged.gpuFrames = (a.gpuFrames ?? 0) + (b.gpuFrames ?? 0);
  }
  if (a.counters || b.counters) mergeCounters(merged, a, b);
  if (a.pauses || b.pauses) merged.pauses = [...(a.pauses ?? []), ...(b.pauses ?? [])];
  return merged;
}

function mergeCounters(merged: FrameSummary, a: FrameSummary, { counters = [], ranges = [] }: FrameSummary): void {
  const names = a.counters?.slice() ?? [];
  const known = a.ranges?.slice() ?? [];
  let places: Map<string, number> | undefined;
  for (const [i, name] of counters.entries()) {
    // A game nearly always names its counters in the same order.
    if (names[i] !== name) places ??= new Map(names.map((other, at) => [other, at]));
    const at = names[i] === name ? i : (places?.get(name) ?? names.push(name) - 1);
    known[2 * at] = Math.min(known[2 * at] ?? Infinity, ranges[2 * i] ?? Infinity);
    known[2 * at + 1] = Math.max(known[2 * at + 1] ?? -Infinity, ranges[2 * i + 1] ?? -Infinity);
  }
  merged.counters = names;
  merged.ranges = known;
}

/** The least and greatest value of a counter in a summary, if it was measured there. */
export function counterRange({ counters, ranges }: FrameSummary, name: string): [min: number, max: number] | undefined {
  const at = counters?.indexOf(name) ?? -1;
  return at < 0 ? undefined : [ranges?.[2 * at] ?? 0, ranges?.[2 * at + 1] ?? 0];
}

/** Summarises the frames from `first` up to `end`, under the time `t`. */
function summariseFrames(batch: FrameBatch, first: number, end: number, t: number): FrameSummary {
  const summary: FrameSummary = { t, frames: end - first, totalMs: 0, maxMs: 0, maxT: batch.t[first] ?? t };
  let nextMs = 0;
  for (let i = first; i < end; i++) {
    const ms = batch.ms[i] ?? 0;
    summary.totalMs += ms;
    nextMs = Math.max(nextMs, Math.min(ms, summary.maxMs));
    if (ms <= summary.maxMs) continue;
    summary.maxMs = ms;
    summary.maxT = batch.t[i] ?? t;
  }
  summary.totalMs = roundToUs(summary.totalMs);
  if (summary.frames > 1) summary.nextMs = nextMs;
  const cpu = measure(batch.cpuMs, first, end);
  if (cpu.count > 0) [summary.cpuMs, summary.cpuFrames] = [roundToUs(cpu.sum), cpu.count];
  const gpu = measure(batch.gpuMs, first, end);
  if (gpu.count > 0) [summary.gpuMs, summary.gpuFrames] = [roundToUs(gpu.sum), gpu.count];
  for (const [name, column] of batch.counters) {
    const { count, min, max } = measure(column, first, end);
    if (count === 0) continue;
    summary.counters ??= [];
    summary.ranges ??= [];
    summary.counters.push(name);
    summary.ranges.push(min, max);
  }
  return summary;
}

function measure(column: Float64Array, first: number, end: number) {
  let count = 0;
  let sum = 0;
  let min = Infinity;
  let max = -Infinity;
  for (let i = first; i < end; i++) {
    const value = column[i] ?? Number.NaN;
    if (Number.isNaN(value)) continue;
    count++;
    sum += value;
    if (value < min) min = value;
    if (value > max) max = value;
  }
  return { count, sum, min, max };
}

/** One summary for each second in which frames or pauses of the batch begin. */
export function summarise(batch: FrameBatch): FrameSummary[] {
  const seconds = new Map<number, FrameSummary>();
  const add = (summary: FrameSummary): void => {
    const known = seconds.get(summary.t);
    seconds.set(summary.t, known ? mergeSummaries(known, summary) : summary);
  };
  for (let first = 0, end = 1; first < batch.t.length; first = end++) {
    const t = secondOf(batch.t[first] ?? 0);
    while (end < batch.t.length && secondOf(batch.t[end] ?? 0) === t) end++;
    add(summariseFrames(batch, first, end, t));
  }
  for (const [t, pauses] of pausesBySecond(batch.pauses)) add({ t, frames: 0, totalMs: 0, maxMs: 0, maxT: t, pauses });
  return [...seconds.values()];
}

function pausesBySecond(pauses: readonly Pause[]): Map<number, Pause[]> {
  const seconds = new Map<number, Pause[]>();
  // One of no length only announces a pause, which comes again whole once it has ended.
  for (const pause of pauses.filter(({ ms }) => ms > 0)) {
    const t = secondOf(pause.t);
    if (!seconds.get(t)?.push(pause)) seconds.set(t, [pause]);
  }
  return seconds;
}
