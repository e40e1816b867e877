import type { Stats } from "../api/profiles.ts";

const PAGE_BITS = 8;
const PAGE_SIZE = 1 << PAGE_BITS;
/** About 131 ms. A session has few longer frames, and their times seldom repeat. */
const COUNTED_US = 1 << 17;
const HISTOGRAM_BINS = 40;

/** Distinct or repeated values in rising order, each with how often it came. */
type Runs = { values: number[]; counts: number[] };

/**
 * The exact distribution of durations. Whole microseconds are counted, so that ten hours of frames take
 * no more memory than ten seconds. Any other value is kept as it is.
 */
export class Tally {
  count = 0;
  readonly #pages: (Uint32Array | undefined)[] = [];
  readonly #others: number[] = [];

  add(ms: number): void {
    this.count++;
    const us = Math.round(ms * 1000);
    if (us >= COUNTED_US || us / 1000 !== ms) {
      this.#others.push(ms);
      return;
    }
    let page = this.#pages[us >> PAGE_BITS];
    if (!page) page = this.#pages[us >> PAGE_BITS] = new Uint32Array(PAGE_SIZE);
    page[us & (PAGE_SIZE - 1)] = (page[us & (PAGE_SIZE - 1)] ?? 0) + 1;
  }

  /** Quartiles and percentiles are by nearest rank, and the deviation is that of the whole population. */
  stats(): Stats | undefined {
    const { count } = this;
    if (count === 0) return undefined;
    const runs = this.#runs();
    const at = (percent: number): number => valueAtRank(runs, Math.ceil((percent * count) / 100));
    const [min, p99, max] = [at(0), at(99), at(100)];
    const mean = sumOver(runs, (value) => value) / count;
    return {
      count,
      min,
      q1: at(25),
      median: at(50),
      mean,
      q3: at(75),
      p95: at(95),
      p99,
      max,
      stdDev: Math.sqrt(sumOver(runs, (value) => (value - mean) ** 2) / count),
      slowest1: meanOfLargest(runs, Math.ceil(count / 100)),
      histogram: histogram(runs, min, Math.min(max, p99 + (p99 - min) / 2)),
    };
  }

  #runs(): Runs {
    const runs: Runs = { values: [], counts: [] };
    const others = new Float64Array(this.#others).sort();
    let next = 0;
    const push = (value: number, count: number): void => {
      runs.values.push(value);
      runs.counts.push(count);
    };
    const pushOthersBelow = (limit: number): void => {
      while (next < others.length && (others[next] ?? 0) < limit) push(others[next++] ?? 0, 1);
    };
    for (const [index, page] of this.#pages.entries()) {
      for (let i = 0; page && i < PAGE_SIZE; i++) {
        if (!page[i]) continue;
        const ms = (index * PAGE_SIZE + i) / 1000;
        pushOthersBelow(ms);
        push(ms, page[i] ?? 0);
      }
    }
    pushOthersBelow(Infinity);
    return runs;
  }
}

const sumOver = ({ values, counts }: Runs, term: (value: number) => number): number =>
  values.reduce((sum, value, i) => sum + term(value) * (counts[i] ?? 0), 0);

function valueAtRank({ values, counts }: Runs, rank: number): number {
  let i = 0;
  for (let seen = counts[0] ?? 0; seen < rank; seen += counts[i] ?? Infinity) i++;
  return values[i] ?? 0;
}

function meanOfLargest({ values, counts }: Runs, wanted: number): number {
  let sum = 0;
  for (let i = values.length - 1, left = wanted; left > 0; i--) {
    const taken = Math.min(left, counts[i] ?? left);
    sum += taken * (values[i] ?? 0);
    left -= taken;
  }
  return sum / wanted;
}

function histogram({ values, counts }: Runs, from: number, to: number): Stats["histogram"] {
  const bins = new Array<number>(to > from ? HISTOGRAM_BINS : 1).fill(0);
  let above = 0;
  values.forEach((value, i) => {
    const bin = to > from ? Math.min(bins.length - 1, Math.floor(((value - from) / (to - from)) * bins.length)) : 0;
    if (value > to) above += counts[i] ?? 0;
    else bins[bin] = (bins[bin] ?? 0) + (counts[i] ?? 0);
  });
  return { to, counts: bins, above };
}
