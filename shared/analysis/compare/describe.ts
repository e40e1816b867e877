import type { CompareQuery, Comparison, Metric } from "../../api/profiles.ts";
import { type Difference, MIN_UNITS, type Verdict } from "../difference.ts";
import { asChange, asChangeMs, counted, inMs, inPercent } from "../words.ts";
import { MIN_FRAMES } from "./blocks.ts";

const metricNames: Record<Metric, string> = {
  mean: "Mean frame time",
  median: "Median frame time",
  p95: "p95 frame time",
  p99: "p99 frame time",
  cpu: "Mean CPU time",
  gpu: "Mean GPU time",
};

export const metricName = (metric: string): string => metricNames[metric as Metric];

export const verdictNames: Record<Verdict, string> = {
  slower: "Slower",
  faster: "Faster",
  unchanged: "No clear change",
  "too-little-data": "Too little data",
};

/** As shares of the baseline or, where that is 0, in milliseconds. */
export const describeInterval = ({ interval, intervalMs }: Difference): string | undefined =>
  (interval?.map(asChange) ?? intervalMs?.map(asChangeMs))?.join(" to ");

export const describeSample = ({ sessions, devices, frames, leftOut }: Comparison["a"]): string =>
  `${counted(sessions, "session")} on ${counted(devices, "device")}, ${counted(frames, "frame")}` +
  (leftOut > 0 ? ` (${counted(leftOut, "short or older session")} left out)` : "");

export const unitNotes: Record<Comparison["unit"], string> = {
  session: "Each session counts as one measurement.",
  device: "The devices differ, so each is set against itself; one that is on only one side is not used.",
  block: "Blocks of time count as the measurements, so this speaks of these two runs and not of their builds.",
};

export function describeVerdict(
  difference: Difference,
  { unit, a, b }: Pick<Comparison, "unit" | "a" | "b">,
  { metric, zone, threshold, confidence }: Pick<CompareQuery, "metric" | "zone" | "threshold" | "confidence">,
): string {
  const subject = zone === undefined ? metricName(metric) : `Time in ${zone}`;
  if (difference.verdict === "too-little-data") {
    const [kind, remedy] =
      unit === "block"
        ? ["independent blocks of time", "Choose longer or steadier ranges."]
        : [`sessions that measured it in ${MIN_FRAMES} frames or more`, "Record more sessions."];
    return `${subject} needs ${MIN_UNITS} ${kind} on each side; the baseline has ${a.units} and the candidate ${b.units}. ${remedy}`;
  }
  const change = difference.change === undefined ? asChangeMs(difference.changeMs) : asChange(difference.change);
  const figures = `${subject} went from ${inMs(difference.a)} to ${inMs(difference.b)}: ${change} (${inPercent(confidence)} interval ${describeInterval(difference)}).`;
  if (difference.verdict !== "unchanged") return `${figures} That is past the threshold of ${inPercent(threshold)}.`;
  const worst = difference.interval?.[1] ?? Infinity;
  return worst > threshold
    ? `${figures} This much data cannot rule out a slowdown past the threshold of ${inPercent(threshold)}.`
    : `${figures} That rules out a slowdown past the threshold of ${inPercent(threshold)}.`;
}
