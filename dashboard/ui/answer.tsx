import { Button, Center, Loader } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { describeError } from "../data/api.ts";
import { Empty } from "./empty.tsx";

export function Loading(): ReactNode {
  return (
    <Center flex={1} p="xl" role="status" aria-label="Loading">
      <Loader size="sm" color="gray" />
    </Center>
  );
}

interface AnswerProps<T> {
  query: UseQueryResult<T>;
  children: (data: T) => ReactNode;
}

/** Shows a query's answer. The last good one stays through a lost connection, which the shell announces. */
export function Answer<T>({ query, children }: AnswerProps<T>): ReactNode {
  if (query.data !== undefined) return children(query.data);
  if (!query.error) return <Loading />;
  const retry = (
    <Button variant="default" onClick={() => query.refetch()}>
      Try again
    </Button>
  );
  return (
    <Empty icon={CircleAlert} title="This could not be loaded" action={retry}>
      {describeError(query.error)}
    </Empty>
  );
}
