import { Button, Text } from "@mantine/core";
import { infiniteQueryOptions, type QueryClient, useInfiniteQuery } from "@tanstack/react-query";
import { Inbox, Pause, Radio } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type Cursor, inspectMessage, type MessageKey, readHistory } from "../../../shared/api/topics.ts";
import { isTopicName } from "../../../shared/protocol/topic-name.ts";
import { api, apiQuery, describeError } from "../../data/api.ts";
import { Empty } from "../../ui/empty.tsx";
import { formatDateTime } from "../../ui/format.ts";
import { HistoryList } from "./history-list.tsx";
import { MessagePane } from "./message-pane.tsx";
import { RetainedButton } from "./retained-button.tsx";
import classes from "./topics.module.css";
import { REFRESH_MS } from "./use-read.ts";

interface HistoryPanesProps {
  filter?: string;
  search?: string;
  /** Unix milliseconds; by default now. */
  at?: number;
  /** The topic's last message as the tree has it, whose payload can load beside the history. */
  last?: MessageKey;
}

const historyQuery = ({ filter, search, at }: HistoryPanesProps, round = 0) =>
  infiniteQueryOptions({
    queryKey: ["topics", "history", filter, search, at, round],
    queryFn: ({ pageParam, signal }) => api(readHistory, { body: { filter, search, before: pageParam }, signal }),
    initialPageParam: (at === undefined ? undefined : { time: at, id: Number.MAX_SAFE_INTEGER }) as Cursor | undefined,
    getNextPageParam: (page) => page.next,
    gcTime: 0,
  });

/** Asks for what the panes will show, so that the console works on it while they render. */
export function prefetchPanes(queries: QueryClient, { last, ...shown }: HistoryPanesProps): void {
  void queries.prefetchInfiniteQuery(historyQuery(shown));
  if (!last) return;
  const { topic, time, id } = last;
  void queries.prefetchQuery(apiQuery(inspectMessage, { body: { topic, time, id } }, { forget: true }));
}

/** A topic's or filter's messages, newest first, beside the chosen one. Give it a React `key` for each filter. */
export function HistoryPanes({ filter, search, at, last }: HistoryPanesProps): ReactNode {
  const [chosen, setChosen] = useState<{ row: MessageKey; at?: number }>();
  const [paused, setPaused] = useState(false);
  /** Raising this restarts the list from the newest message. */
  const [round, setRound] = useState(0);
  const following = !paused && at === undefined && !search;
  const { data, error, hasNextPage, isFetching, fetchNextPage } = useInfiniteQuery({
    ...historyQuery({ filter, search, at }, round),
    placeholderData: (previous) => previous,
    refetchInterval: following && REFRESH_MS,
    refetchOnWindowFocus: false,
  });
  const rows = data?.pages.flatMap((page) => page.rows) ?? [];
  const selected = chosen && chosen.at === at ? chosen.row : data ? rows[0] : last;
  const isTopic = filter !== undefined && isTopicName(filter);
  const outrun = following && hasNextPage && (rows[0]?.time ?? 0) - (rows.at(-1)?.time ?? 0) < REFRESH_MS;
  const searchedTo = search ? data?.pages.at(-1)?.next?.time : undefined;

  function toggle(): void {
    setPaused(following);
    if (following) return;
    setChosen(undefined);
    setRound(round + 1);
  }

  return (
    <>
      <section className={classes.pane} aria-label="History">
        <header className={classes.head}>
          <h2 title={filter}>
            <bdi>{filter ?? "All topics"}</bdi>
          </h2>
          {isTopic && <RetainedButton topic={filter} />}
          {at === undefined && (
            <Button
              size="compact-xs"
              variant="default"
              leftSection={following ? <Pause size={12} /> : <Radio size={12} />}
              onClick={toggle}
            >
              {following ? "Pause" : search ? "Search again" : "Follow"}
            </Button>
          )}
        </header>
        {data && rows.length === 0 && !hasNextPage ? (
          <Empty icon={Inbox} title={search ? "No message has this text" : "No messages"}>
            {at === undefined
              ? "Choose another topic, or change the filter or search."
              : "None was sent by this time, or retention has removed them. Move the cursor to a later time."}
          </Empty>
        ) : (
          <HistoryList
            key={`${round} ${at}`}
            rows={rows}
            selected={selected}
            showTopics={!isTopic}
            onSelect={(row) => {
              setChosen({ row, at });
              setPaused(true);
            }}
            onScroll={() => setPaused(true)}
            onNearEnd={hasNextPage && !following && !isFetching && !error ? () => void fetchNextPage() : undefined}
          />
        )}
        {(error || outrun || searchedTo) && (
          <Text className={classes.note} c={error ? "red" : "dimmed"} role="status">
            {error && describeError(error)}
            {!error &&
              outrun &&
              `A sample: the newest ${rows.length} each second. The recording is complete; pause to scroll through it.`}
            {!error && searchedTo && `Searched back to ${formatDateTime(searchedTo)}.`}
          </Text>
        )}
      </section>
      <section className={classes.pane} aria-label="Payload">
        {selected && <MessagePane row={selected} filter={filter} at={at} />}
      </section>
    </>
  );
}
