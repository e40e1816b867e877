import type { ReactNode } from "react";
import { CartesianGrid, Legend, Line, LineChart, Tooltip, XAxis, YAxis } from "recharts";
import type { Span } from "../../data/span.ts";
import { useColors } from "../colors.ts";
import { formatNumber, formatSessionTime } from "../format.ts";
import { ticksOf } from "./ticks.ts";

interface TimeChartProps {
  label: string;
  /** A missing value breaks its line. */
  points: { t: number }[];
  /** The keys of the points to draw. */
  series: string[];
  span: Span;
  unit: string;
  height: number;
  fromZero?: boolean;
  onPick?(t: number): void;
}

/** Recharts is slow with many points: give it at most 300, twice a second. */
export function TimeChart({ label, points, series, span, unit, height, fromZero, onPick }: TimeChartProps): ReactNode {
  const colors = useColors();
  const axis = { tick: { fill: colors.dimmed, fontSize: 10 }, tickLine: false, axisLine: false };
  const { times, decimals } = ticksOf(span, 4);
  return (
    <figure aria-label={label} style={{ margin: 0 }}>
      <LineChart
        responsive
        style={{ width: "100%", height }}
        data={points}
        accessibilityLayer={false}
        margin={{ top: 6, right: 14, bottom: 0, left: 0 }}
        onClick={({ activeLabel }) => activeLabel !== undefined && onPick?.(Number(activeLabel))}
      >
        <CartesianGrid stroke={colors.grid} vertical={false} />
        <XAxis
          {...axis}
          dataKey="t"
          type="number"
          domain={[span.from, span.to]}
          ticks={times}
          interval={0}
          height={18}
          tickFormatter={(t) => formatSessionTime(t, decimals)}
        />
        <YAxis
          {...axis}
          width={52}
          tickCount={4}
          interval={0}
          domain={[fromZero ? 0 : "auto", "auto"]}
          tickFormatter={(value) => `${formatNumber(value)}\u00a0${unit}`}
        />
        <Tooltip
          isAnimationActive={false}
          cursor={{ stroke: colors.dimmed }}
          contentStyle={{ background: colors.raised, border: 0, borderRadius: 6, padding: "4px 8px", fontSize: 11 }}
          itemStyle={{ padding: 0, color: colors.text }}
          labelFormatter={(t) => formatSessionTime(Number(t))}
          formatter={(value) => `${formatNumber(Number(value))} ${unit}`}
        />
        {series.length > 1 && (
          <Legend
            iconType="plainline"
            iconSize={14}
            wrapperStyle={{ fontSize: 11 }}
            labelStyle={{ color: colors.dimmed }}
          />
        )}
        {series.map((key, i) => (
          <Line
            key={key}
            dataKey={key}
            stroke={colors.series[i]}
            strokeWidth={1.5}
            strokeDasharray={[undefined, "5 2", "2 2"][i]}
            dot={points.length === 1}
            isAnimationActive={false}
          />
        ))}
      </LineChart>
    </figure>
  );
}
