import type { UseQueryResult } from "@tanstack/react-query";
import type { Span } from "../../../shared/analysis/span.ts";
import { type Analysis, getAnalysis } from "../../../shared/api/profiles.ts";
import { useApi } from "../../data/api.ts";
import { useSession, useSessionEvery } from "../../data/session-context.ts";

const MIN_REFRESH_MS = 2000;

/** What the panel analyses: the selection or, without one, the whole session. */
export function useRange(): Span & { selected: boolean } {
  const selection = useSessionEvery(300, (state) => state.selection);
  // The longer a live session, the more its analysis costs, and the less often it is made.
  const periodMs = useSession((state) => Math.max(MIN_REFRESH_MS, Math.floor(state.endT / 100_000) * 1000));
  const endT = useSessionEvery(periodMs, (state) => state.endT);
  const { from, to } = selection ?? { from: 0, to: endT + 1 };
  return { from: Math.floor(from), to: Math.ceil(to), selected: selection !== undefined };
}

export function useAnalysis(): UseQueryResult<Analysis> {
  const key = useSession((state) => state.key);
  const { from, to } = useRange();
  return useApi(getAnalysis, { params: key, query: { from, to } }, { keepPrevious: true });
}
