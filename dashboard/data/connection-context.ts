import { createContext, use } from "react";
import type { WorkerConnection } from "./worker/worker-connection.ts";

export const ConnectionContext = createContext<WorkerConnection | undefined>(undefined);
export const ConnectedContext = createContext(true);

export function useConnection(): WorkerConnection {
  const connection = use(ConnectionContext);
  if (!connection) throw new Error("useConnection needs a ConnectionProvider above it.");
  return connection;
}

/** False from a lost or failed connection until the next good one. */
export const useConnected = (): boolean => use(ConnectedContext);
