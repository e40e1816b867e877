import type { Cell } from "../../../../shared/explore/answer.ts";
import { type ChartQuestion, countStats, isAmong, statOf } from "../../../../shared/explore/question.ts";
import type { Place, PlotData } from "../../../ui/chart/plot-data.ts";
import { formatDateTime, formatSessionTime, plural } from "../../../ui/format.ts";
import type { Chart } from "./use-chart.ts";
import { figureTitle, nounOf, seriesLabel, titleOf, unitOf } from "./words.ts";

/** With more series than this, the bars of each bin would be too thin to read. */
const MOST_BAR_SERIES = 3;

const edge = new Intl.NumberFormat("en", { maximumSignificantDigits: 15 });
const farEdge = new Intl.NumberFormat("en", { maximumSignificantDigits: 15, notation: "scientific" });
const edgeText = (value: number): string => (edge.format(value).length > 20 ? farEdge : edge).format(value || 0);

/** Where a bucket, a bin or a step begins. The address names a point by this, since its index changes with the plan. */
export function startOf({ plan }: Chart, [cell]: Cell[]): number {
  const { time, t, low, high, step } = cell ?? {};
  if (time !== undefined) return Date.parse(time);
  return t ?? step ?? low ?? (high ?? 0) - plan.bins.width;
}

export function labelOf(chart: Chart, cells: Cell[]): string {
  const { question, stepMs } = chart.plan;
  const start = startOf(chart, cells);
  if (question.view === "funnel") return `Step ${start}, ${question.steps?.[start - 1]?.event}`;
  if (question.view === "trend") {
    if (question.over) return `${formatSessionTime(start, 0)} to ${formatSessionTime(start + stepMs, 0)} of a session`;
    const isRunning = start <= chart.askedAt && chart.askedAt < start + stepMs;
    return `From ${formatDateTime(start)}${isRunning ? ", so far" : ""}`;
  }
  const [low, high] = [cells[0]?.low, cells[0]?.high].map((value) =>
    typeof value === "number" ? edgeText(value) : undefined,
  );
  const unit = unitOf(question) ? ` ${unitOf(question)}` : "";
  return low && high ? `${low} to under ${high}${unit}` : low ? `${low}${unit} or more` : `Under ${high}${unit}`;
}

export const figureUnitOf = (question: ChartQuestion): string | undefined =>
  isAmong(countStats, statOf(question)) ? undefined : unitOf(question);

/** The plot of a trend or a distribution. A split distribution shows shares, so that large and small series compare. */
export function plotOf(chart: Chart): PlotData {
  const { question } = chart.plan;
  const [title, stat, noun] = [titleOf(question), statOf(question), nounOf(question)];
  const counts = (cells: Cell[]): string[] => cells.map(({ n }) => plural(n, noun));
  const named = (alone: string): string[] =>
    question.split ? chart.series.map((one) => seriesLabel(question, one)) : [alone];
  if (question.view === "trend") {
    const places = chart.cells.map(
      (cells): Place => ({
        x: startOf(chart, cells),
        label: labelOf(chart, cells),
        values: cells.map(({ value }) => value ?? null),
        notes: stat === "count" ? undefined : counts(cells),
      }),
    );
    const axis = question.over ?? "clock";
    const fromZero = isAmong([...countStats, "sum"], stat);
    return {
      title,
      form: "line",
      axis,
      places,
      series: named(figureTitle(question)),
      unit: figureUnitOf(question),
      fromZero,
    };
  }
  const places = chart.cells.map((cells, x): Place => {
    const { low, high } = cells[0] ?? {};
    const tick = typeof low === "number" ? `${high === null ? "≥ " : ""}${edgeText(low)}` : `< ${edgeText(high ?? 0)}`;
    return {
      x,
      tick: `${tick} ${unitOf(question) ?? ""}`.trim(),
      label: labelOf(chart, cells),
      values: cells.map(({ n, share }) => (question.split ? 100 * (share ?? 0) : n)),
      notes: question.split ? counts(cells) : undefined,
    };
  });
  const form = chart.series.length > MOST_BAR_SERIES ? "line" : "bar";
  return {
    title,
    form,
    axis: "category",
    places,
    series: named(`${noun}s`),
    unit: question.split && "%",
    fromZero: true,
  };
}
