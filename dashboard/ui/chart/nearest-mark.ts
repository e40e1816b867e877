import type { PlotData } from "./plot-data.ts";

/** A tap may miss its point by about this much. */
const REACH_PX = 14;
/** The share of a place's band that is left empty at each side of its bars. */
export const BAR_MARGIN = 0.08;

/** From values to pixels. */
export interface Scales {
  /** A category's band reaches half a unit to each side of its index. */
  x(value: number): number;
  y(value: number): number;
}

/** The place at a point of the chart, and the series too if the point is on its dot or its bar. */
export function nearestMark(
  { form, places, series }: PlotData,
  scales: Scales,
  { x, y }: { x: number; y: number },
): [place: number, series?: number] {
  const gaps = places.map((place) => Math.abs(scales.x(place.x) - x));
  const nearest = gaps.indexOf(Math.min(...gaps));
  if (form === "bar") {
    const { x: at = 0, values = [] } = places[nearest] ?? {};
    const start = scales.x(at - 0.5);
    const share = (x - start) / (2 * (scales.x(at) - start));
    const own = Math.floor((series.length * (share - BAR_MARGIN)) / (1 - 2 * BAR_MARGIN));
    const ends = [scales.y(0), scales.y(values[own] ?? 0)];
    const isOnBar = Boolean(values[own]) && y > Math.min(...ends) - REACH_PX && y < Math.max(...ends) + REACH_PX;
    return [nearest, isOnBar ? own : undefined];
  }
  let best: { mark: [number, number?]; distance: number } = { mark: [nearest], distance: REACH_PX };
  for (const [place, { values }] of places.entries()) {
    // A line's tooltip shows the nearest place, so a click must pick that same one.
    if (form === "line" && gaps[place] !== gaps[nearest]) continue;
    for (const [own, value] of values.entries()) {
      const distance = typeof value === "number" ? Math.hypot(gaps[place] ?? 0, scales.y(value) - y) : Infinity;
      if (distance < best.distance) best = { mark: [place, own], distance };
    }
  }
  return best.mark;
}
