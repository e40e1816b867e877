import type { HeatCell } from "../../../../shared/heat/cells.ts";
import type { Grid } from "../../../../shared/heat/grid.ts";
import type { Measure } from "../../../../shared/heat/sql.ts";
import { formatExact } from "../../../ui/chart/value-ticks.ts";
import { formatCount, formatDuration, formatMs, plural } from "../../../ui/format.ts";
import type { HeatMap } from "./use-heat-map.ts";

interface Words {
  label: string;
  /** What the legend's numbers are. */
  legend: string;
  value(value: number): string;
  /** Formats how many rows a map or a cell is based on. */
  count(count: number): string;
  /** What a cell lists, and in which order. */
  moments: string;
}

const events = (count: number): string => plural(count, "event");
const seconds = (count: number): string => formatDuration(count * 1000);
const ofFrames = { value: formatMs, count: seconds, moments: "slowest seconds" };

export const measureWords: Record<Measure, Words> = {
  events: { label: "Events", legend: "Events", value: events, count: events, moments: "latest events" },
  time: { label: "Time spent", legend: "Seconds", value: seconds, count: seconds, moments: "latest visits" },
  frames: { label: "Mean frame time", legend: "Mean frame in ms", ...ofFrames },
  hitches: { label: "Longest frame", legend: "Longest frame in ms", ...ofFrames },
};

export function formatLength(length: number, { found }: HeatMap): string {
  return `${formatExact(length)} ${found?.level.unit ?? (length === 1 ? "unit" : "units")}`;
}

/** Formats a coordinate to a quarter of a cell, or finer. */
function formatCoordinate(value: number, { size }: Grid): string {
  const decimals = Math.min(20, Math.max(0, Math.ceil(-Math.log10(size / 4))));
  return formatExact(Number(value.toFixed(decimals)));
}

export const formatPlace = ({ middle }: HeatCell, grid: Grid): string =>
  (grid.layers ? (["x", "y", "z"] as const) : (["x", "y"] as const))
    .map((axis) => `${axis} ${formatCoordinate(middle[axis], grid)}`)
    .join(" · ");

export function formatShare(part: number, whole: number): string {
  const percent = (100 * part) / whole;
  return percent < 0.5 ? "under 1%" : `${formatCount(percent)}%`;
}
