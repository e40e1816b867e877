import { keepPreviousData, queryOptions, type UseQueryResult, usePrefetchQuery, useQuery } from "@tanstack/react-query";
import { runQuery } from "../../../../shared/api/query.ts";
import { answerChart, type Cell, type Series } from "../../../../shared/explore/answer.ts";
import { chartSql } from "../../../../shared/explore/compile.ts";
import type { Plan } from "../../../../shared/explore/plan.ts";
import type { ChartQuestion } from "../../../../shared/explore/question.ts";
import { api } from "../../../data/api.ts";

const REFRESH_MS = 10_000;

export interface Chart {
  plan: Plan;
  sql: string;
  /** Sorted by name. The series for all other values follows, and then the one for no value. */
  series: Series[];
  /** For each bucket, bin or step, a cell for each series. */
  cells: Cell[][];
  /** Unix milliseconds. */
  askedAt: number;
}

async function ask(question: ChartQuestion, signal: AbortSignal): Promise<Chart> {
  const run = (sql: string) => api(runQuery, { body: { sql }, signal });
  const scope = { question, zoneMs: -60_000 * new Date().getTimezoneOffset() };
  const { plan, cells: rows } = await answerChart(scope, run);
  const rankOf = (one: Series): number => (one === null ? 2 : Number(one === plan.fold?.rest));
  const series = [...new Set(rows.map((row) => row.series))].sort(
    (a, b) => rankOf(a) - rankOf(b) || String(a).localeCompare(String(b), "en", { numeric: true }),
  );
  const cells = Array.from({ length: rows.length / (series.length || 1) }, (_, i) =>
    rows
      .slice(i * series.length, (i + 1) * series.length)
      .sort((a, b) => series.indexOf(a.series) - series.indexOf(b.series)),
  );
  return { plan, sql: chartSql(plan), series, cells, askedAt: Date.now() };
}

/** Runs a chart's question. The last chart stays until the new one is there. With `isHeld` it is not refreshed. */
export function useChart(question: ChartQuestion, isHeld: boolean): UseQueryResult<Chart> {
  const query = queryOptions({
    queryKey: ["query", "chart", question],
    queryFn: ({ signal }) => ask(question, signal),
  });
  // `useQuery` asks only once the whole page has been rendered.
  usePrefetchQuery(query);
  return useQuery({
    ...query,
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (isHeld || state.error ? false : REFRESH_MS),
    refetchOnWindowFocus: !isHeld,
  });
}
