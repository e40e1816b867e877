import type { UseQueryResult } from "@tanstack/react-query";
import type { Span } from "../../../shared/analysis/span.ts";
import { type Analysis, getAnalysis } from "../../../shared/api/profiles.ts";
import { useApi } from "../../data/api.ts";
import { useSession, useSessionEvery } from "../../data/session-context.ts";

const MIN_REFRESH_MS = 2000;

/** The time between analyses. It grows with a live session, since a longer one costs more to analyse. */
const usePeriodMs = (): number =>
  useSession((state) => Math.max(MIN_REFRESH_MS, Math.floor(state.endT / 100_000) * 1000));

/** What the panel analyses: the selection or, without one, the whole session. */
export function useRange(): Span & { selected: boolean } {
  const selection = useSessionEvery(300, (state) => state.selection);
  const endT = useSessionEvery(usePeriodMs(), (state) => state.endT);
  const { from, to } = selection ?? { from: 0, to: endT + 1 };
  return { from: Math.floor(from), to: Math.ceil(to), selected: selection !== undefined };
}

/** Changes when the recording does. Backlog and retention change a range without moving its ends. */
export const useStamp = (): string =>
  useSessionEvery(usePeriodMs(), ({ detail }) => JSON.stringify([detail.messages, detail.bytes, detail.trimmed]));

/** The options of a query that follows the recording. */
export const useFollowing = () => ({ keepPrevious: true, forget: true, stamp: useStamp() });

export function useAnalysis(): UseQueryResult<Analysis> {
  const key = useSession((state) => state.key);
  const { from, to } = useRange();
  return useApi(getAnalysis, { params: key, query: { from, to } }, useFollowing());
}
