import { useEffect } from "react";
import { useConnected } from "../data/connection-context.ts";
import { useSettled } from "../data/use-settled.ts";
import { fetchAllCode } from "../ui/on-demand.tsx";

const PATIENCE = { quietMs: 500, mostMs: 5000 };

/** Only Chromium tells these. */
interface Network {
  saveData: boolean;
  effectiveType: string;
}

function isSparing(): boolean {
  const { connection } = navigator as { connection?: Network };
  return connection !== undefined && (connection.saveData || connection.effectiveType !== "4g");
}

/** Fetches the rest of the dashboard's code once the open page has its data, unless the network is slow or metered. */
export function CodeAhead(): null {
  const isSettled = useSettled(PATIENCE);
  const connected = useConnected();
  useEffect(() => {
    // A browser remembers a module that it could not fetch.
    if (!isSettled || !connected || isSparing()) return;
    const stopper = new AbortController();
    void fetchAllCode(stopper.signal);
    return () => stopper.abort();
  }, [isSettled, connected]);
  return null;
}
