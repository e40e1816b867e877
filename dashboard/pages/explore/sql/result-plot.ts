import type { QueryResult } from "../../../../shared/api/query.ts";
import type { Display } from "../../../../shared/api/saved-queries.ts";
import type { Place, PlotData } from "../../../ui/chart/plot-data.ts";
import { formatCount, formatDateTime, formatSessionTime } from "../../../ui/format.ts";
import { type ColumnKind, cellText, isPlacing } from "./columns.ts";

/** More would hold up the page, and say no more. */
const MOST_POINTS = 2000;
const MOST_SERIES = 8;

/** Indexes of columns. */
export interface Axes {
  x: number;
  y?: number;
  series?: number;
}

/** Chooses the axes. Where the display names no column, x is a time or the first, y a number, and the series a text. */
export function axesOf({ columns, rows }: QueryResult, kinds: ColumnKind[], display: Display): Axes {
  const all = columns.map((_, i) => i);
  const named = (name?: string): number | undefined => all.find((i) => columns[i] === name);
  const isTelling = (i: number): boolean => !isPlacing(columns[i] ?? "");
  const x = named(display.x) ?? all.find((i) => kinds[i] === "time" && display.show !== "bar") ?? 0;
  const numbers = all.filter((i) => kinds[i] === "number");
  const others = numbers.filter((i) => i !== x);
  const y = numbers.find((i) => columns[i] === display.y) ?? others.find(isTelling) ?? others[0] ?? numbers[0];
  const countOf = (i: number): number => new Set(rows.map((row) => cellText(row[i]))).size;
  const isFew = (count: number): boolean => count > 1 && count <= MOST_SERIES;
  // If several rows share an x, guess a text column that splits them into series.
  const guess = (): number | undefined =>
    countOf(x) < rows.length ? all.find((i) => i !== x && kinds[i] === "text" && isFew(countOf(i))) : undefined;
  return { x, y, series: display.series === undefined ? guess() : named(display.series) };
}

export interface ResultPlot extends PlotData {
  /** For each place and series, the index of its row. */
  places: (Place & { rows: number[] })[];
}

/** Plots each row as one point. Returns a message instead if the answer cannot be drawn. */
export function plotOf(
  { columns, rows }: QueryResult,
  kinds: ColumnKind[],
  axes: Axes,
  form: PlotData["form"],
): ResultPlot | string {
  const { x, y, series: by } = axes;
  if (y === undefined) return "A chart needs a column of numbers. Cast a field of data, as in data.score::DOUBLE.";
  if (rows.length > MOST_POINTS)
    return `A chart has at most ${formatCount(MOST_POINTS)} points. Group the rows, or add a LIMIT.`;
  const nameOf = (row: unknown[]): string => (by === undefined ? (columns[y] ?? "") : cellText(row[by]));
  const series = [...new Set(rows.map(nameOf))];
  if (series.length > MOST_SERIES)
    return `The column "${columns[by ?? 0]}" has ${formatCount(series.length)} values, and a chart tells at most ${MOST_SERIES} apart.`;
  series.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));

  const scale = kinds[x] === "time" ? "clock" : columns[x] === "t" ? "session" : "number";
  const axis = form === "bar" || kinds[x] === "text" || rows.some((row) => row[x] === null) ? "category" : scale;
  const places: ResultPlot["places"] = [];
  const latest = new Map<string, ResultPlot["places"][number]>();
  for (const [index, row] of rows.entries()) {
    const [key, own] = [cellText(row[x]), series.indexOf(nameOf(row))];
    let place = latest.get(key);
    if (!place || place.rows[own] !== undefined) {
      const at = kinds[x] === "time" ? Date.parse(key) : Number(row[x]);
      const label = axis === "clock" ? formatDateTime(at) : axis === "session" ? formatSessionTime(at) : key;
      place = { x: axis === "category" ? places.length : at, tick: key, label, values: [], rows: [] };
      places.push(place);
      latest.set(key, place);
    }
    place.values[own] = row[y] as number | null;
    place.rows[own] = index;
  }
  places.sort((a, b) => a.x - b.x);
  return {
    title: `${columns[y]} by ${columns[x]}`,
    form,
    axis,
    isNamed: kinds[x] === "text",
    places,
    series,
    fromZero: form === "bar",
  };
}
