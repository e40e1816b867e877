import type { UseQueryResult } from "@tanstack/react-query";
import { useMemo } from "react";
import { type ListedSession, listSessions, type SessionQuery } from "../../../shared/api/sessions.ts";
import { type QueryOptions, useApi } from "../../data/api.ts";
import { loosened } from "./loose-search.ts";

/** Searches sessions. If nothing matches exactly, it tries a looser query, and then `loose` is true. */
export function useSessionSearch(
  query: Partial<SessionQuery>,
  filters: Parameters<typeof loosened>[1],
  options: QueryOptions<typeof listSessions> = {},
): { answer: UseQueryResult<ListedSession[]>; loose: boolean } {
  const exact = useApi(listSessions, { query }, { keepPrevious: true, ...options });
  const isEmpty = exact.data?.length === 0 && !exact.isPlaceholderData;
  // An empty page may just be past the last one, so check the first page before loosening the query.
  const firstCall = { query: { ...query, offset: 0, limit: 1 } };
  const first = useApi(listSessions, firstCall, { enabled: isEmpty && Boolean(query.offset) });
  const nothing = isEmpty && (!query.offset || first.data?.length === 0);
  const wider = useMemo(() => (nothing ? loosened(query, filters) : undefined), [nothing, JSON.stringify(query)]);
  const near = useApi(listSessions, { query: wider }, { keepPrevious: true, ...options, enabled: wider !== undefined });
  return wider && near.data?.length ? { answer: near, loose: true } : { answer: exact, loose: false };
}
