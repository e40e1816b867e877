import { useForceUpdate } from "@mantine/hooks";
import type { UseQueryResult } from "@tanstack/react-query";
import { useEffect } from "react";
import { useConnected } from "./connection-context.ts";

/** An answer older than this has missed several polls. */
const CURRENT_MS = 7000;

/**
 * Whether a polled answer may be shown as current. It may not if the console is gone or hangs, or if the answer is from
 * an earlier visit or from before the tab was hidden.
 */
export function useIsCurrent({ dataUpdatedAt, isError, isPlaceholderData }: UseQueryResult): boolean {
  const connected = useConnected();
  const update = useForceUpdate();
  useEffect(() => {
    const timer = setTimeout(update, dataUpdatedAt + CURRENT_MS + 100 - Date.now());
    return () => clearTimeout(timer);
  }, [dataUpdatedAt]);
  return connected && !isError && (isPlaceholderData || Date.now() - dataUpdatedAt < CURRENT_MS);
}
