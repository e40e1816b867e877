import { Loader } from "@mantine/core";
import { useTimeout } from "@mantine/hooks";
import type { UseQueryResult } from "@tanstack/react-query";
import { DatabaseZap, Hourglass } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { ApiError } from "../../../shared/api/endpoint.ts";
import { Answer, Loading } from "../../ui/answer.tsx";
import { Empty } from "../../ui/empty.tsx";

const RETRY_MS = 2000;
const SLOW_MS = 4000;

/** Shown while the tables catch up. The console holds a query for up to 30 s before it reports its progress. */
function Waiting({ reason }: { reason?: string }): ReactNode {
  const [isSlow, setSlow] = useState(false);
  useTimeout(() => setSlow(true), SLOW_MS, { autoInvoke: true });
  if (!reason && !isSlow) return <Loading />;
  return (
    <Empty icon={Hourglass} title="Waiting for the tables" action={<Loader size="sm" color="gray" />}>
      {reason ? `${reason} This page keeps asking.` : "What is new in the recording is indexed before an answer."}
    </Empty>
  );
}

interface TablesAnswerProps<T> {
  query: UseQueryResult<T>;
  children: (data: T) => ReactNode;
}

/** An `Answer` from the tables. It says why when this host has none, and asks again while they are not ready. */
export function TablesAnswer<T>({ query, children }: TablesAnswerProps<T>): ReactNode {
  const { error, data, refetch, isFetching } = query;
  const status = error instanceof ApiError ? error.status : undefined;
  // TanStack Query clears the error while it retries a query that has no answer, so keep the last one.
  const [last, setLast] = useState(error);
  if (!isFetching && error !== last) setLast(error);
  const isDue = status === 503 && !isFetching;
  useEffect(() => {
    if (!isDue) return;
    const timer = setTimeout(() => void refetch(), RETRY_MS);
    return () => clearTimeout(timer);
  }, [isDue, refetch]);
  const lastStatus = last instanceof ApiError ? last.status : undefined;
  if (lastStatus === 501) {
    return (
      <Empty icon={DatabaseZap} title="This console cannot answer questions across sessions">
        {last?.message}
      </Empty>
    );
  }
  if (data === undefined && (!error || status === 503))
    return <Waiting reason={lastStatus === 503 ? last?.message : undefined} />;
  return <Answer query={query}>{children}</Answer>;
}
