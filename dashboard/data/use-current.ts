import { useForceUpdate } from "@mantine/hooks";
import type { UseQueryResult } from "@tanstack/react-query";
import { useEffect } from "react";
import { useConnected } from "./connection-context.ts";

/** Several polls have been missed by then. */
const CURRENT_MS = 7000;

/**
 * Whether a polled answer may be shown as the present. It may not once the console is gone or hangs, nor while it is
 * one that was kept from an earlier visit, or from before the tab was hidden.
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
