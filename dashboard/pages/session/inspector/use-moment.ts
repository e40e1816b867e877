import { useState } from "react";
import { useSessionEvery } from "../../../data/session-context.ts";
import type { SessionState } from "../../../data/session-store.ts";

const LOADING = Symbol("loading");

/** What `read` returns at the cursor, at most once a period. The last value stays while a seek is loading. */
export function useMoment<T>(periodMs: number, read: (state: SessionState) => T): T | undefined {
  const found = useSessionEvery(periodMs, (state) => (state.ready ? read(state) : LOADING));
  const [last] = useState<{ found?: T }>({});
  if (found !== LOADING) last.found = found;
  return last.found;
}
