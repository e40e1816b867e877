import { useElementSize } from "@mantine/hooks";
import { type KeyboardEvent, type MouseEvent, type ReactNode, type Ref, useImperativeHandle, useRef } from "react";
import {
  Bar,
  CartesianGrid,
  ComposedChart,
  type DotItemDotProps,
  Line,
  ReferenceLine,
  Tooltip,
  useXAxisScale,
  useYAxisScale,
  XAxis,
  type XAxisProps,
  YAxis,
} from "recharts";
import { clamp } from "../../data/span.ts";
import { Legend } from "../../ui/chart/legend.tsx";
import { clockTicksOf, ticksOf } from "../../ui/chart/ticks.ts";
import { formatExact, valueTicks } from "../../ui/chart/value-ticks.ts";
import { useColors } from "../../ui/colors.ts";
import { formatSessionTime } from "../../ui/format.ts";
import classes from "./explore.module.css";
import { formatFigure, shortened } from "./figures.ts";
import { BAR_MARGIN, nearestMark, type Scales } from "./nearest-mark.ts";
import type { Place, PlotData } from "./plot-data.ts";

const DASHES = [undefined, "6 3", "2 3", "10 3 2 3"];
const TICK_PX = 130;
const CHAR_PX = 7;
const MOST_TICK_CHARS = 16;
const LEAST_SLANTED_BAND_PX = 16;
/** Counts that reach this far get whole ticks. */
const LEAST_TOP_COUNT = 3;
/** With more places than this, a line has a dot only where it would otherwise not be seen. */
const MOST_DOTS = 40;
const MOVES: Record<string, number> = {
  ArrowRight: 1,
  ArrowUp: 1,
  ArrowLeft: -1,
  ArrowDown: -1,
  Home: -Infinity,
  End: Infinity,
};

/** Names that do not fit side by side are slanted, as long as each has room for a line of text. */
function categoryAxisOf({ places, isNamed }: PlotData, width: number): XAxisProps {
  const ticks = places.map(({ tick = "" }) => shortened(tick, MOST_TICK_CHARS));
  const [bandPx, longestPx] = [width / places.length, CHAR_PX * Math.max(...ticks.map(({ length }) => length))];
  const isSlanted = isNamed && longestPx > bandPx && bandPx >= LEAST_SLANTED_BAND_PX;
  const layout: XAxisProps = isSlanted
    ? { interval: 0, angle: -50, textAnchor: "end", height: 16 + 0.7 * longestPx }
    : { minTickGap: 12 };
  return { type: "category", tickFormatter: (x) => ticks[x] ?? "", ...layout };
}

function xAxisOf(data: PlotData, width: number): XAxisProps {
  const { axis, places } = data;
  if (axis === "category") return categoryAxisOf(data, width);
  const span = { from: places[0]?.x ?? 0, to: places.at(-1)?.x ?? 0 };
  if (axis === "number") {
    const ticks = valueTicks([span.from, span.to]);
    return { type: "number", ticks, domain: [ticks[0] ?? 0, ticks.at(-1) ?? 1], tickFormatter: formatExact };
  }
  const count = Math.max(2, width / TICK_PX);
  const line = { type: "number" as const, domain: [span.from, span.to], padding: { left: 6, right: 6 } };
  if (axis === "clock") {
    const { times, format } = clockTicksOf(span, count);
    return { ...line, ticks: times, tickFormatter: (t) => format(t) };
  }
  const { times, decimals } = ticksOf(span, count);
  return { ...line, ticks: times, tickFormatter: (t) => formatSessionTime(t, decimals) };
}

/** Hands the chart's scales to `ref`, since only a child of a Recharts chart can read them. */
function ScalesProbe({ ref }: { ref: Ref<Scales> }): ReactNode {
  const [x, y] = [useXAxisScale(), useYAxisScale()];
  useImperativeHandle(ref, () => ({
    x: (value, position) => x?.(value, { position }) ?? 0,
    y: (value) => y?.(value) ?? 0,
  }));
  return null;
}

export interface PlotProps {
  data: PlotData;
  /** The index of the place that is marked. */
  picked?: number;
  /** A click beside the points and bars, or a key, picks a place with no series. */
  onPick(place: number, series?: number): void;
}

export function Plot({ data, picked, onPick }: PlotProps): ReactNode {
  const { title, form, places, series, unit, fromZero } = data;
  const colors = useColors();
  const { ref, width } = useElementSize();
  const scales = useRef<Scales>(null);
  const axis = { tick: { fill: colors.dimmed, fontSize: 11 }, tickLine: false, axisLine: false };
  const numbers = places.flatMap(({ values }) => values.filter((value) => typeof value === "number"));
  const ticks = valueTicks(
    fromZero && numbers.every(Number.isInteger) ? [...numbers, LEAST_TOP_COUNT] : numbers,
    fromZero,
  );
  const tickText = (value: number): string => `${formatExact(value)}\u00a0${unit ?? ""}`.trim();
  const looks = series.map((name, i) => ({
    name,
    stroke: colors.series[i % colors.series.length],
    strokeDasharray: form === "line" ? DASHES[i % DASHES.length] : undefined,
  }));
  const valuesAt = ({ values, notes }: Place): string[] =>
    series.map((_, i) => `${formatFigure(values[i], unit)}${notes?.[i] ? ` (${notes[i]})` : ""}`);

  function onKeyDown(event: KeyboardEvent): void {
    const move = MOVES[event.key];
    if (move === undefined) return;
    event.preventDefault();
    onPick(clamp((picked ?? (move > 0 ? -1 : places.length)) + move, 0, places.length - 1));
  }

  // Recharts reports a click only where the pointer hovered before, and a finger does not hover.
  function onClick({ currentTarget, clientX, clientY }: MouseEvent): void {
    const { left, top } = currentTarget.getBoundingClientRect();
    if (scales.current) onPick(...nearestMark(data, scales.current, clientX - left, clientY - top));
  }

  function tooltip({ activeIndex }: { activeIndex?: unknown }): ReactNode {
    const place = places[Number(activeIndex ?? Number.NaN)];
    if (!place) return null;
    return (
      <div className={classes.tooltip}>
        <strong>{shortened(place.label)}</strong>
        {valuesAt(place).map(
          (text, i) =>
            place.values[i] !== undefined && (
              <div key={i} style={{ borderColor: looks[i]?.stroke }}>
                <span>{shortened(series[i] ?? "")}</span> {text}
              </div>
            ),
        )}
      </div>
    );
  }

  const marks = looks.map(({ name, stroke, strokeDasharray }, i) => {
    const common = { name, isAnimationActive: false, dataKey: ({ values }: Place) => values[i] };
    if (form === "bar") return <Bar key={i} {...common} fill={stroke} />;
    const isSet = (index: number): boolean => typeof places[index]?.values[i] === "number";
    const dot = ({ cx, cy, index }: DotItemDotProps): ReactNode =>
      isSet(index) &&
      (form === "points" || places.length <= MOST_DOTS || !(isSet(index - 1) || isSet(index + 1))) && (
        <circle key={index} cx={cx} cy={cy} r={2.5} fill={stroke} />
      );
    return (
      <Line
        key={i}
        {...common}
        stroke={stroke}
        strokeDasharray={strokeDasharray}
        strokeWidth={form === "line" ? 1.5 : 0}
        connectNulls={!places.some(({ values }) => values[i] === null)}
        dot={dot}
        activeDot={{ r: 5, stroke: colors.background }}
      />
    );
  });
  const here = places[picked ?? -1];
  return (
    <figure className={classes.figure} aria-label={title}>
      <div
        ref={ref}
        className={classes.plot}
        role="slider"
        tabIndex={0}
        aria-label="The chart's chosen point"
        aria-valuemin={0}
        aria-valuemax={places.length - 1}
        aria-valuenow={picked ?? 0}
        aria-valuetext={here ? `${here.label}: ${valuesAt(here).map((text, i) => `${series[i]} ${text}`)}` : "None"}
        onKeyDown={onKeyDown}
        onClick={onClick}
      >
        <ComposedChart
          responsive
          style={{ position: "absolute", inset: 0, cursor: "pointer" }}
          data={places}
          accessibilityLayer={false}
          barCategoryGap={`${100 * BAR_MARGIN}%`}
          barGap={0}
          margin={{ top: 8, right: 24, bottom: 0, left: 0 }}
        >
          <CartesianGrid stroke={colors.grid} vertical={false} />
          <XAxis {...axis} dataKey="x" height={22} {...xAxisOf(data, width)} />
          <YAxis
            {...axis}
            width={16 + CHAR_PX * Math.max(...ticks.map((tick) => tickText(tick).length))}
            ticks={ticks}
            interval={0}
            domain={[ticks[0] ?? 0, ticks.at(-1) ?? 1]}
            tickFormatter={tickText}
          />
          <Tooltip isAnimationActive={false} filterNull={false} cursor={{ stroke: colors.dimmed }} content={tooltip} />
          {marks}
          <ScalesProbe ref={scales} />
          {here && <ReferenceLine x={here.x} stroke={colors.text} strokeDasharray="3 3" pointerEvents="none" />}
        </ComposedChart>
      </div>
      {series.length > 1 && <Legend lines={looks} />}
    </figure>
  );
}
