import { onDemand } from "../../ui/on-demand.tsx";

/** Loaded on demand, so that tables and funnels do not wait for Recharts. */
export const Plot = onDemand(async () => (await import("./plot.tsx")).Plot);
