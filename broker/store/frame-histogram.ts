/** Frames by bin. Each bin is 2% wider than the last, so its middle is within 1% of any frame time in it. */
export type FrameHistogram = Record<number, number>;

const LEAST_MS = 0.001;
const LOG_GROWTH = Math.log(1.02);

const LOG_LEAST = Math.log(LEAST_MS);

const binOf = (ms: number): number => Math.round((Math.log(Math.max(ms, LEAST_MS)) - LOG_LEAST) / LOG_GROWTH);

/** Each bin that has frames, followed by how many. There are under 2,000 bins, and mostly a handful here. */
export function binCountsOf(framesMs: Float64Array): number[] {
  const counts: number[] = [];
  for (let i = 0; i < framesMs.length; i++) {
    const bin = binOf(framesMs[i] ?? 0);
    let at = 0;
    while (at < counts.length && counts[at] !== bin) at += 2;
    if (at === counts.length) counts.push(bin, 0);
    (counts[at + 1] as number)++;
  }
  return counts;
}

export function addFrames(histogram: FrameHistogram, bin = 0, frames = 0): void {
  histogram[bin] = (histogram[bin] ?? 0) + frames;
}

/** By nearest rank. Undefined without frames. */
export function p95Of(histogram: FrameHistogram): number | undefined {
  // Integer keys are listed in rising order.
  const bins = Object.entries(histogram);
  let rank = Math.ceil((bins.reduce((sum, [, frames]) => sum + frames, 0) * 95) / 100);
  for (const [bin, frames] of bins) {
    rank -= frames;
    if (rank <= 0) return Math.exp(Number(bin) * LOG_GROWTH + LOG_LEAST);
  }
  return undefined;
}
