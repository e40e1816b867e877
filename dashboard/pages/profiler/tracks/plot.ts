import type { Span } from "../../../../shared/analysis/span.ts";
import type { Overview } from "../../../../shared/api/profiles.ts";
import type { Timeline } from "../../../../shared/timeline/timeline.ts";
import type { Series } from "./series.ts";

export interface PlotData {
  overview?: Overview;
  /** Holds every frame within `detailed`. Outside that span, the overview is drawn. */
  timeline: Timeline;
  detailed: Span;
}

/** For each pixel across, the least and the greatest value in it, NaN where it has none. */
export interface Plot {
  low: Float64Array;
  high: Float64Array;
  /** The time of each pixel's greatest value. */
  peakT: Float64Array;
}

/** A frame at least this wide leaves its last pixel empty, to set it off from the next. */
const SEPARATE_PX = 5;

/** However many frames share a pixel, its greatest value is one that was measured: nothing is averaged away. */
export function plot({ overview, timeline, detailed }: PlotData, series: Series, view: Span, width: number): Plot {
  const column = (): Float64Array => new Float64Array(Math.floor(width)).fill(Number.NaN);
  const [low, high, peakT] = [column(), column(), column()];
  const scale = low.length / (view.to - view.from);

  function mark(from: number, to: number, least: number, most: number, separate = false): void {
    if (Number.isNaN(most) || to < view.from) return;
    const first = Math.floor((from - view.from) * scale);
    let end = Math.max(first + 1, Math.floor((to - view.from) * scale));
    if (separate && end - first >= SEPARATE_PX) end--;
    for (
      let x = Math.max(0, Math.min(first, from === view.to ? low.length - 1 : first));
      x < Math.min(end, low.length);
      x++
    ) {
      if (!((low[x] ?? 0) <= least)) low[x] = least;
      if ((high[x] ?? 0) >= most) continue;
      high[x] = most;
      peakT[x] = from;
    }
  }

  for (const summary of overview?.summaries ?? []) {
    const [from, to] = [summary.t, summary.t + (overview?.stepMs ?? 0)];
    const range = to > view.from && from <= view.to ? series.ofStep(summary) : undefined;
    if (!range) continue;
    if (from < detailed.from) mark(from, Math.min(to, detailed.from), ...range);
    if (to > detailed.to) mark(Math.max(from, detailed.to), to, ...range);
    const peak = series.peakOf?.(summary);
    if (peak && (peak.t < detailed.from || peak.t > detailed.to)) mark(peak.t, peak.t + peak.ms, range[0], peak.ms);
  }

  // A frame that began before the view may reach into it.
  const from = timeline.latestAt("profile", view.from)?.t ?? view.from;
  for (const { value: batch } of timeline.range("profile", from, view.to + 1)) {
    series.ofFrames(batch)?.forEach((value, i) => {
      const t = batch.t[i] ?? 0;
      mark(t, t + (batch.ms[i] ?? 0), value, value, series.peakOf !== undefined);
    });
  }
  return { low, high, peakT };
}

export const measuredIn = (column: Float64Array): Float64Array => column.filter((value) => !Number.isNaN(value)).sort();
