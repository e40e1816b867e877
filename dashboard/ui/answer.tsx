import { Button, Center, Loader, Text } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { ApiError } from "../../shared/api/endpoint.ts";
import { describeError } from "../data/api.ts";
import { useConnected } from "../data/connection-context.ts";
import { Empty } from "./empty.tsx";
import { formatDateTime } from "./format.ts";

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

/**
 * Shows a query's answer. If a refetch fails, the last good answer stays and is marked as old, unless its subject is
 * gone (404). A lost connection is announced by the shell instead.
 */
export function Answer<T>({ query, children }: AnswerProps<T>): ReactNode {
  const connected = useConnected();
  const isGone = query.error instanceof ApiError && query.error.status === 404;
  if (query.data !== undefined && !isGone) {
    return (
      <>
        {query.error && connected && (
          <Text role="alert" size="xs" c="yellow" px="sm" py={4}>
            This is from {formatDateTime(query.dataUpdatedAt)}, and could not be renewed. {describeError(query.error)}
          </Text>
        )}
        {children(query.data)}
      </>
    );
  }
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
