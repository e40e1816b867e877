import type { UseQueryResult } from "@tanstack/react-query";
import { useMemo } from "react";
import { type QueryResult, runQuery } from "../../../shared/api/query.ts";
import { recordsOf } from "../../../shared/explore/answer.ts";
import { samplesSql, subjectsSql } from "../../../shared/explore/catalogue.ts";
import { type FoundField, fieldsOf } from "../../../shared/explore/fields.ts";
import { type QueryOptions, useApi } from "../../data/api.ts";

const CATALOGUE_MS = 30_000;

export const useSql = (
  sql: string | undefined,
  options: QueryOptions<typeof runQuery> = {},
): UseQueryResult<QueryResult> =>
  useApi(runQuery, { body: { sql: sql ?? "" } }, { enabled: sql !== undefined, ...options });

export interface Subject {
  kind: "event" | "watch" | "frames" | "counter";
  name: string;
  n: number;
}

/** The events and values that a game has sent. */
export function useSubjects(game: string, enabled = true): Subject[] {
  const { data } = useSql(subjectsSql(game), { enabled, refetchInterval: CATALOGUE_MS });
  return useMemo(
    () =>
      (data ? recordsOf<Subject>(data) : [])
        .filter(({ name }) => name !== "")
        .sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true })),
    [data],
  );
}

/** The fields in the data of these events, or of any if the list is empty. Without a list there are none. */
export function useFields(game: string, events: string[] | undefined): FoundField[] {
  const { data } = useSql(events && samplesSql(game, events));
  return useMemo(() => fieldsOf(data?.rows.map(([sample]) => sample) ?? []), [data]);
}
