/** Frames by bin. Each bin is 2% wider than the last, so its middle is within 1% of any frame time in it. */
export type FrameHistogram = Record<number, number>;

const LEAST_MS = 0.001;
const LOG_GROWTH = Math.log(1.02);

export const binOf = (ms: number): number =>
  Math.round((Math.log(Math.max(ms, LEAST_MS)) - Math.log(LEAST_MS)) / LOG_GROWTH);

/** By nearest rank. Undefined without frames. */
export function p95Of(histogram: FrameHistogram): number | undefined {
  // Integer keys are listed in rising order.
  const bins = Object.entries(histogram);
  let rank = Math.ceil((bins.reduce((sum, [, frames]) => sum + frames, 0) * 95) / 100);
  for (const [bin, frames] of bins) {
    rank -= frames;
    if (rank <= 0) return Math.exp(Number(bin) * LOG_GROWTH + Math.log(LEAST_MS));
  }
  return undefined;
}
