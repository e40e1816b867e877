/** One measured figure. */
export interface Figure {
  name: string;
  value: number;
  unit: string;
  /** The goal, if the figure has one. */
  atLeast?: number;
  atMost?: number;
}

/** The default export of each `NAME.bench.ts`. It reports figures as it measures them, and cleans up after itself. */
export type Benchmark = (report: (figure: Figure) => void) => Promise<void>;
