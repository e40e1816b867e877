import type { ReactNode } from "react";
import type { Span } from "../../data/span.ts";
import { formatDateTime, formatSessionTime } from "../format.ts";
import { Chart } from "./chart.tsx";
import type { Place } from "./plot-data.ts";
import { formatExact } from "./value-ticks.ts";

interface TimeChartProps {
  label: string;
  /** In order of time. */
  points: Omit<Place, "label">[];
  series: string[];
  span: Span;
  /** `x` is a Unix time, and not a time of the session. */
  clock?: boolean;
  unit: string;
  height: number;
  fromZero?: boolean;
  onPick?(t: number): void;
}

export function TimeChart(props: TimeChartProps): ReactNode {
  const { label: title, points, series, span, clock, unit, height, fromZero = false, onPick } = props;
  const places = points.map((point) => ({ ...point, label: (clock ? formatDateTime : formatSessionTime)(point.x) }));
  function describe({ values }: Place, i: number): string {
    const value = values[i];
    if (typeof value !== "number") return "–";
    return `${formatExact(clock ? value : Math.round(value * 1000) / 1000)}\u00a0${unit}`.trim();
  }
  return (
    <Chart
      data={{ title, form: "line", axis: clock ? "clock" : "session", places, series, span, unit, fromZero }}
      describe={describe}
      onPick={onPick && ((place) => onPick(places[place]?.x ?? span.from))}
      box={{ style: { height } }}
    />
  );
}
