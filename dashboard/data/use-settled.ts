import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";

/** Longer than a frame, so that the answer before a quiet spell has been painted. */
const LOOK_MS = 20;

interface Patience {
  /** How long nothing must have waited for its first answer. */
  quietMs?: number;
  /** A slow answer is not waited for any longer. */
  mostMs?: number;
  /** For a request that is no query of React Query's. */
  isWaiting?: boolean;
}

/** Turns true once the page has its data, and stays true. It is for work that would hold that data up. */
export function useSettled({ quietMs = 2 * LOOK_MS, mostMs = 300, isWaiting = false }: Patience = {}): boolean {
  const queries = useQueryClient();
  const [isSettled, setSettled] = useState(false);
  const isQuiet = useEffectEvent(
    () => !isWaiting && queries.isFetching({ predicate: ({ state }) => state.data === undefined }) === 0,
  );
  useEffect(() => {
    if (isSettled) return;
    const lastMs = performance.now() + mostMs;
    let quietLooks = 0;
    const timer = setInterval(() => {
      quietLooks = isQuiet() ? quietLooks + 1 : 0;
      if (quietLooks * LOOK_MS >= quietMs || performance.now() >= lastMs) setSettled(true);
    }, LOOK_MS);
    return () => clearInterval(timer);
  }, [isSettled, quietMs, mostMs]);
  return isSettled;
}
