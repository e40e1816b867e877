import { type ComponentProps, type MouseEvent, type ReactNode, useMemo, useState } from "react";
import { useColors } from "../colors.ts";
import { shortened } from "../format.ts";
import { useSize } from "../use-size.ts";
import { type Axes, axesOf } from "./axes.ts";
import classes from "./chart.module.css";
import { Legend, type LineLook } from "./legend.tsx";
import { Bars, Line } from "./marks.tsx";
import { nearestMark } from "./nearest-mark.ts";
import type { Place, PlotData } from "./plot-data.ts";

const DASHES = [undefined, "6 3", "2 3", "10 3 2 3"];
const TOOLTIP_GAP_PX = 12;

function Grid({ axes: { area, xTicks, yTicks, isSlanted } }: { axes: Axes }): ReactNode {
  return (
    <>
      {xTicks.map(({ px, text }, i) => (
        <text
          key={i}
          transform={`translate(${px} ${area.bottom + 11})${isSlanted ? " rotate(-50)" : ""}`}
          textAnchor={isSlanted ? "end" : "middle"}
        >
          {text}
        </text>
      ))}
      {yTicks.map(({ px, text }, i) => (
        <g key={i}>
          <line x1={area.left} x2={area.right} y1={px} y2={px} className={classes.rule} />
          <text x={area.left - 8} y={px} textAnchor="end">
            {text}
          </text>
        </g>
      ))}
    </>
  );
}

const Upright = ({ axes: { area, x }, at, className }: { axes: Axes; at: number; className?: string }): ReactNode => (
  <line x1={x(at)} x2={x(at)} y1={area.top} y2={area.bottom} className={className} />
);

interface ChartProps {
  data: PlotData;
  /** What the tooltip says of one series at a place. */
  describe(place: Place, series: number): string;
  /** The index of the place that is marked. */
  picked?: number;
  /** A click beside the points and bars picks a place with no series. */
  onPick?(place: number, series?: number): void;
  className?: string;
  /** For the element that holds the drawing, and must give it a height. It may add a role and keys. */
  box: ComponentProps<"div">;
}

/** Lines, points or bars in SVG, with their axes, a tooltip and a legend. */
export function Chart({ data, describe, picked, onPick, className, box }: ChartProps): ReactNode {
  const { title, form, places, series } = data;
  const { series: palette } = useColors();
  const { ref, width, height } = useSize();
  const [pointer, setPointer] = useState<{ x: number; y: number }>();
  // The pointer's moves do not draw these again.
  const { axes, looks, drawing } = useMemo(() => {
    const axes = axesOf(data, { width, height });
    const looks = data.series.map(
      (name, i): LineLook => ({
        name,
        stroke: palette[i % palette.length],
        strokeDasharray: data.form === "line" ? DASHES[i % DASHES.length] : undefined,
      }),
    );
    const Marks = data.form === "bar" ? Bars : Line;
    const drawing = (
      <>
        <Grid axes={axes} />
        {looks.map((look, own) => (
          <Marks key={own} scales={axes} {...{ data, own, look }} />
        ))}
      </>
    );
    return { axes, looks, drawing };
  }, [data, width, height, palette]);

  function pointOf({ currentTarget, clientX, clientY }: MouseEvent): { x: number; y: number } {
    const { left, top } = currentTarget.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }
  const pointing: ComponentProps<"div"> = {
    onPointerMove: (event) => setPointer(pointOf(event)),
    onPointerLeave: () => setPointer(undefined),
    onClick: (event) => places.length > 0 && onPick?.(...nearestMark(data, axes, pointOf(event))),
  };
  const [here, pointed] = [places[picked ?? -1], pointer && places[nearestMark(data, axes, pointer)[0]]];
  const tooltip = pointer && pointed && (
    <div
      className={classes.tooltip}
      style={{
        ...(pointer.x < width / 2
          ? { left: pointer.x + TOOLTIP_GAP_PX }
          : { right: width - pointer.x + TOOLTIP_GAP_PX }),
        // It stays inside the chart, by reaching as far above the pointer as that is down.
        top: pointer.y,
        translate: `0 ${(-100 * pointer.y) / height}%`,
      }}
    >
      <strong>{shortened(pointed.label)}</strong>
      {looks.map(
        ({ name, stroke }, i) =>
          pointed.values[i] !== undefined && (
            <div key={i} style={{ borderColor: stroke }}>
              <span>{shortened(name)}</span> {describe(pointed, i)}
            </div>
          ),
      )}
    </div>
  );
  return (
    <figure className={`${classes.figure} ${className ?? ""}`} aria-label={title}>
      <div {...box} {...pointing} ref={ref} className={classes.box} data-picks={onPick && ""}>
        {width > 0 && (
          <svg role="presentation">
            {drawing}
            {here && <Upright axes={axes} at={here.x} className={classes.picked} />}
            {pointed && <Upright axes={axes} at={pointed.x} className={classes.pointed} />}
            {form !== "bar" &&
              pointed?.values.map(
                (value, i) =>
                  typeof value === "number" && (
                    <circle key={i} cx={axes.x(pointed.x)} cy={axes.y(value)} r={4.5} fill={looks[i]?.stroke} />
                  ),
              )}
          </svg>
        )}
        {tooltip}
      </div>
      {series.length > 1 && <Legend lines={looks} />}
    </figure>
  );
}
