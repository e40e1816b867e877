import { createContext, use } from "react";
import type { WorkerLink } from "./worker/worker-link.ts";

export const LinkContext = createContext<WorkerLink | undefined>(undefined);
export const ConnectedContext = createContext(true);

export function useLink(): WorkerLink {
  const link = use(LinkContext);
  if (!link) throw new Error("useLink needs a LinkProvider above it.");
  return link;
}

/** False from a lost or failed connection until the next good one. */
export const useConnected = (): boolean => use(ConnectedContext);
