import { Button, Code, Text } from "@mantine/core";
import { useQueryClient } from "@tanstack/react-query";
import { ListTree, SearchX } from "lucide-react";
import { type ComponentProps, type ReactNode, useDeferredValue, useMemo, useState } from "react";
import { readTopicTree } from "../../../shared/api/topics.ts";
import { useConsole } from "../../data/console.ts";
import { useIsCurrent } from "../../data/use-current.ts";
import { numberIn, useAddressState } from "../../ui/address-state.ts";
import { Answer } from "../../ui/answer.tsx";
import { Empty } from "../../ui/empty.tsx";
import { formatDateTime, formatNumber, plural } from "../../ui/format.ts";
import { Page } from "../../ui/page.tsx";
import { ReplayList } from "../transfer/replay-list.tsx";
import { filterFault } from "../transfer/selection-fields.tsx";
import { HistoryPanes, prefetchPanes } from "./history-panes.tsx";
import { TimeCursor } from "./time-cursor.tsx";
import { TopicActions, TopicFilters } from "./topic-tools.tsx";
import { STRETCH_ROWS, TopicTree } from "./topic-tree.tsx";
import classes from "./topics.module.css";
import { REFRESH_MS, useRead } from "./use-read.ts";

const SEARCH_MS = 60;

const validFilter = (text: string | null): string | undefined => (text && !filterFault(text) ? text : undefined);

/** The paths above a topic, which must be open for it to be seen. */
const branchesOf = (topic: string): string[] =>
  [...topic.matchAll(/\//g)].slice(0, 16).map(({ index }) => topic.slice(0, index));

function NothingRecorded(): ReactNode {
  return (
    <Empty icon={ListTree} title="Nothing has been published yet">
      Point any MQTT client at <Code>{useConsole()?.addresses[0]?.mqtt}</Code>, press Publish, or drop a recording here.
    </Empty>
  );
}

export function TopicsPage(): ReactNode {
  const [address, change] = useAddressState();
  const [filter, selected] = [validFilter(address.get("filter")), validFilter(address.get("topic"))];
  const search = address.get("search") || undefined;
  const at = numberIn(address, "at");
  const [chosenOpen, setOpen] = useState(selected === undefined ? undefined : branchesOf(selected));
  const [offset, setOffset] = useState(0);
  const body = { open: chosenOpen, filter, search, waitMs: SEARCH_MS, at, offset, limit: STRETCH_ROWS };
  const answer = useRead(readTopicTree, { body }, ({ state }) => (state.data?.unsearched ? SEARCH_MS / 2 : REFRESH_MS));
  const { data } = answer;
  const isCurrent = useIsCurrent(answer);
  // Keep the branches that the console first opened, so that they do not fold as more topics come.
  if (!chosenOpen && data?.open.length) setOpen(data.open);
  const open = chosenOpen ?? [];
  const shownFilter = selected ?? filter;
  const queries = useQueryClient();

  function panesOf(topic: string | undefined): ComponentProps<typeof HistoryPanes> {
    const last = data?.rows.find(({ path }) => path === topic)?.last;
    return { filter: topic ?? filter, search, at, last: topic && last && !search ? { ...last, topic } : undefined };
  }

  function select(topic: string): void {
    if (topic !== shownFilter) prefetchPanes(queries, panesOf(topic));
    change({ topic });
  }

  // The buttons and the cursor are slower to render than the lists, so they are deferred.
  const [actionsTopic, cursorNow] = [useDeferredValue(shownFilter), useDeferredValue(data?.now ?? 0)];
  const actions = useMemo(() => <TopicActions topic={actionsTopic} at={at} />, [actionsTopic, at]);
  const summary = data && (
    <Text size="xs" c="dimmed">
      {plural(data.topics, "topic")}
      {at === undefined
        ? ` · ${plural(data.messages, "message")}${isCurrent ? ` · ${formatNumber(Math.round(data.perSecond * 10) / 10)}/s` : ""}`
        : ` as of ${formatDateTime(at)}`}
    </Text>
  );
  return (
    <Page title="Topics" summary={summary} actions={actions} fill>
      <ReplayList />
      <Answer query={answer}>
        {(tree) =>
          tree.firstTime === undefined ? (
            <NothingRecorded />
          ) : (
            <>
              <div className={classes.panes}>
                <section className={classes.pane} aria-label="Topic tree">
                  <TopicFilters filter={address.get("filter") ?? ""} search={search ?? ""} onChange={change} />
                  <header className={classes.columns}>
                    <span>{filter || search ? plural(tree.rowCount, "matching topic") : "Topic and last payload"}</span>
                    {selected && (
                      <Button size="compact-xs" variant="subtle" onClick={() => change({ topic: undefined })}>
                        Deselect
                      </Button>
                    )}
                    {at === undefined && <span className={classes.figure}>Messages</span>}
                    {at === undefined && <span className={classes.figure}>Rate</span>}
                  </header>
                  {tree.rowCount === 0 && tree.unsearched === 0 ? (
                    <Empty icon={SearchX} title="No topic matches">
                      {search
                        ? "Only names and last payloads are searched here. The history searches every message."
                        : "Change the filter or the time."}
                    </Empty>
                  ) : (
                    <TopicTree
                      key={`${filter}\0${search}`}
                      {...{
                        rows: isCurrent ? tree.rows : tree.rows.map((row) => ({ ...row, perSecond: undefined })),
                        offset: tree.offset,
                        rowCount: tree.rowCount,
                        open,
                        selected,
                      }}
                      onOffset={setOffset}
                      onToggle={(path) =>
                        setOpen(open.includes(path) ? open.filter((other) => other !== path) : [...open, path])
                      }
                      onSelect={select}
                    />
                  )}
                  {tree.unsearched > 0 && (
                    <Text className={classes.note} c="dimmed" role="status">
                      Searching the payloads of {plural(tree.unsearched, "more topic")}…
                    </Text>
                  )}
                  {tree.partial && (
                    <Text className={classes.note} c="yellow" role="status">
                      A sample: there are more topics than the tree holds. The recording is complete, and a filter's
                      history reaches them all.
                    </Text>
                  )}
                </section>
                <HistoryPanes key={`${shownFilter}\0${search}`} {...panesOf(selected)} />
              </div>
              <TimeCursor
                isCurrent={isCurrent}
                from={tree.firstTime}
                now={cursorNow || tree.now}
                at={at}
                busy={at !== undefined && answer.isPlaceholderData}
                onChange={change}
              />
            </>
          )
        }
      </Answer>
    </Page>
  );
}
