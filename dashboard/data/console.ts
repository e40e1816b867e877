import { getConsole } from "../../shared/api/console.ts";
import type { AnswerOf } from "../../shared/api/endpoint.ts";
import { useApi } from "./api.ts";

/** The console's addresses and state, and the caller's role. The shell keeps it fresh. */
export const useConsole = (): AnswerOf<typeof getConsole> | undefined =>
  useApi(getConsole, {}, { enabled: false }).data;

/** False for a viewer, whose controls are disabled. */
export const useCanOperate = (): boolean => useConsole()?.role === "operator";
