import type { ReactNode } from "react";
import type { LineLook } from "./legend.tsx";
import { BAR_MARGIN, type Scales } from "./nearest-mark.ts";
import type { PlotData } from "./plot-data.ts";

/** With less room than this for each place, a line has a dot only where it would otherwise not be seen. */
const DOT_ROOM_PX = 20;

interface MarksProps {
  data: PlotData;
  scales: Scales;
  /** The index of the series to draw. */
  own: number;
  look: LineLook;
}

export function Bars({ data: { places, series }, scales, own, look }: MarksProps): ReactNode {
  const share = (1 - 2 * BAR_MARGIN) / series.length;
  const [width, zeroPx] = [scales.x(share) - scales.x(0), scales.y(0)];
  return places.map(({ x, values }) => {
    const value = values[own];
    if (!value) return null;
    const [left, endPx] = [scales.x(x - 0.5 + BAR_MARGIN + own * share), scales.y(value)];
    const height = Math.abs(endPx - zeroPx);
    return <rect key={x} x={left} y={Math.min(endPx, zeroPx)} width={width} height={height} fill={look.stroke} />;
  });
}

export function Line({ data: { places, form }, scales, own, look }: MarksProps): ReactNode {
  const points = places.flatMap(({ x, values }) => {
    const value = values[own];
    return value === undefined ? [] : [value === null ? undefined : { cx: scales.x(x), cy: scales.y(value) }];
  });
  const path = points.map((point, i) =>
    point ? `${points[i - 1] ? "L" : "M"}${point.cx.toFixed(1)} ${point.cy.toFixed(1)}` : "",
  );
  const widthPx = scales.x(places.at(-1)?.x ?? 0) - scales.x(places[0]?.x ?? 0);
  const hasAllDots = form === "points" || widthPx >= DOT_ROOM_PX * (places.length - 1);
  const { stroke, strokeDasharray } = look;
  return (
    <>
      {form === "line" && points.some(Boolean) && (
        <path d={path.join("")} fill="none" strokeWidth={1.5} strokeLinejoin="round" {...{ stroke, strokeDasharray }} />
      )}
      {points.map(
        (point, i) =>
          point &&
          (hasAllDots || !(points[i - 1] || points[i + 1])) && <circle key={i} {...point} r={2.5} fill={stroke} />,
      )}
    </>
  );
}
