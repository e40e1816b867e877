import type { ComponentType } from "react";
import { onDemand } from "../../ui/on-demand.tsx";

export interface ModeProps {
  /** The address's `game`, or else the game with the latest session. */
  game: string;
}

interface Mode {
  label: string;
  /** The view fills the page as a flex column, and owns every parameter of the address except `mode` and `game`. */
  View: ComponentType<ModeProps>;
}

/** By their names in the address's `mode`. The first is the default. */
export const modes: Record<string, Mode> = {
  chart: { label: "Chart", View: onDemand(async () => (await import("./chart/chart-view.tsx")).ChartView) },
  heat: { label: "Heat map", View: onDemand(async () => (await import("./heat/heat-view.tsx")).HeatView) },
  sql: { label: "SQL", View: onDemand(async () => (await import("./sql/sql-view.tsx")).SqlView) },
};
