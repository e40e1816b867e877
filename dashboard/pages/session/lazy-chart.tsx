import { type ComponentProps, lazy, type ReactNode, Suspense } from "react";

const TimeChart = lazy(async () => ({ default: (await import("./time-chart.tsx")).TimeChart }));

export const CHART_PERIOD_MS = 500;
export const MAX_CHART_POINTS = 200;

/** The chart, without the twin having to wait for Recharts to load. */
export function LazyChart(props: ComponentProps<typeof TimeChart>): ReactNode {
  return (
    <Suspense fallback={<div style={{ height: props.height }} />}>
      <TimeChart {...props} />
    </Suspense>
  );
}
