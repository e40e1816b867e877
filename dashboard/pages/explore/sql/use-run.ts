import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { type QueryResult, runQuery } from "../../../../shared/api/query.ts";
import { api } from "../../../data/api.ts";
import { type ColumnKind, kindsOf } from "./columns.ts";

export interface Answered {
  result: QueryResult;
  kinds: ColumnKind[];
  tookMs: number;
  /** Unix milliseconds. */
  at: number;
}

interface Asked {
  /** What was run last. */
  sql: string;
  state: "running" | "cancelled" | Error | Answered;
}

/** How long an answer is kept after the page is left: enough to look at a row's moment and come back. */
const KEEP_MS = 120_000;
const LEFT_KEY = ["left-answer"];

async function answer(sql: string, signal: AbortSignal): Promise<Answered> {
  const began = performance.now();
  const result = await api(runQuery, { body: { sql }, signal });
  return { result, tookMs: performance.now() - began, at: Date.now(), kinds: kindsOf(result) };
}

/** Runs a user's SQL at first and on `start`, but never by itself. The console stops a query that is cancelled. */
export function useRun(first: string): Asked & { start(sql: string): void; cancel(): void } {
  const queries = useQueryClient();
  const [asked, setAsked] = useState((): Asked => {
    const left = queries.getQueryData<Asked>(LEFT_KEY);
    return left?.sql === first ? left : { sql: first, state: "running" };
  });
  const running = useRef<AbortController>(undefined);
  function start(sql: string): void {
    running.current?.abort();
    running.current = new AbortController();
    const { signal } = running.current;
    const settle = (state: Asked["state"]): void => void (signal.aborted || setAsked({ sql, state }));
    settle("running");
    answer(sql, signal).then(settle, settle);
  }
  const arrive = useEffectEvent(() => asked.state === "running" && start(first));
  const leave = useEffectEvent(() => {
    running.current?.abort();
    queries.removeQueries({ queryKey: LEFT_KEY });
    queries.setQueryDefaults(LEFT_KEY, { gcTime: KEEP_MS });
    if (isAnswered(asked.state)) queries.setQueryData(LEFT_KEY, asked);
  });
  useEffect(() => {
    arrive();
    return () => leave();
  }, []);
  return {
    ...asked,
    start,
    cancel() {
      running.current?.abort();
      setAsked({ ...asked, state: "cancelled" });
    },
  };
}

export const isAnswered = (state: Asked["state"]): state is Answered => typeof state === "object" && "result" in state;
