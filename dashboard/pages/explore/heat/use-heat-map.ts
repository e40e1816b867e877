import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useRef } from "react";
import { runQuery } from "../../../../shared/api/query.ts";
import { type Heat, heatOf } from "../../../../shared/heat/cells.ts";
import { fitGrid, type Grid, NO_SPACE } from "../../../../shared/heat/grid.ts";
import { type LevelMoment, sampleOf } from "../../../../shared/heat/sample.ts";
import { type Bounds, spanOf } from "../../../../shared/heat/spread.ts";
import { cellsSql, type HeatQuestion, sampleSql } from "../../../../shared/heat/sql.ts";
import { api } from "../../../data/api.ts";
import { type FoundLevel, findLevel } from "./find-level.ts";
import type { LevelChoice } from "./heat-address.ts";

/** The page polls, because the console does not announce new rows. */
export const REFRESH_MS = { some: 15_000, none: 3000 };

/** An answer together with its question, so that a late answer is never shown under the next question. */
export interface HeatMap extends Heat {
  question: HeatQuestion;
  grid: Grid;
  /** The cell size that suits the data, which is the default. */
  fittingSize: number;
  /** The box around the heat, without its outliers. */
  core: Bounds;
  /** A cell within this distance of `core` is not an outlier. */
  margin: number;
  choice: LevelChoice;
  found?: FoundLevel;
  /** The sessions whose level may be chosen. */
  moments: LevelMoment[];
}

/** The answer is null if the question has no rows. */
export function useHeatMap(question: HeatQuestion, choice: LevelChoice, size?: number): UseQueryResult<HeatMap | null> {
  // The level is kept, so that it does not change when the heat on it is refreshed.
  const held = useRef<{ key: string; found?: FoundLevel }>(undefined);
  async function load({ signal }: { signal: AbortSignal }): Promise<HeatMap | null> {
    const ask = async (sql: string): Promise<unknown[][]> => (await api(runQuery, { body: { sql }, signal })).rows;
    const { points, moments } = sampleOf(await ask(sampleSql(question)));
    if (points.length === 0) return null;
    const key = JSON.stringify(choice ?? question);
    const found =
      (held.current?.key === key && held.current.found) || (await findLevel(question.game, choice, moments, signal));
    held.current = { key, found };
    const { grid: fitting, core } = fitGrid(points, found?.level ?? NO_SPACE);
    const grid = { ...fitting, size: size ?? fitting.size };
    const heat = heatOf(await ask(cellsSql(question, grid)), grid);
    const margin = Math.max(grid.size, spanOf(core) / 4, (found?.level.leastSpan ?? 0) / 2);
    return { ...heat, question, grid, fittingSize: fitting.size, core, margin, choice, found, moments };
  }
  return useQuery({
    queryKey: ["query", "heat", question, choice, size],
    queryFn: load,
    placeholderData: keepPreviousData,
    structuralSharing: false,
    gcTime: 0,
    refetchInterval: ({ state }) => (state.data === null ? REFRESH_MS.none : REFRESH_MS.some),
  });
}
