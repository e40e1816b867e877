import { onDemand } from "../on-demand.tsx";

export const CHART_PERIOD_MS = 500;
export const MAX_CHART_POINTS = 200;

/** A `TimeChart`, without the rest of the page having to wait for Recharts to load. */
export const Chart = onDemand(
  async () => (await import("./time-chart.tsx")).TimeChart,
  ({ height }) => <div style={{ height }} />,
);
