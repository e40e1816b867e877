import { Button, Group, Text, Title } from "@mantine/core";
import { Play, X } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { Link } from "wouter";
import { type ErrorDetail, type ErrorQuery, getError, setErrorState } from "../../../shared/api/errors.ts";
import { addressBefore, LEAD_MS } from "../../../shared/api/page-addresses.ts";
import { useApi, useApiMutation } from "../../data/api.ts";
import { useCanOperate } from "../../data/console.ts";
import { useAddressState } from "../../ui/address-state.ts";
import { Answer } from "../../ui/answer.tsx";
import { formatCount, formatDateTime, formatSessionTime } from "../../ui/format.ts";
import { IconButton } from "../../ui/icon-button.tsx";
import classes from "./errors.module.css";
import { GroupFacts } from "./group-facts.tsx";
import { LackingMaps, Stack } from "./stack.tsx";

const MOST_DATA_CHARS = 20_000;

function Actions({
  game,
  group: {
    id,
    state,
    occurrences: [latest],
  },
}: {
  game: string;
  group: ErrorDetail;
}): ReactNode {
  const { mutate } = useApiMutation(setErrorState);
  const canOperate = useCanOperate();
  const toggle = (to: "resolved" | "ignored", label: string, undoing: string): ReactNode => (
    <Button
      variant="default"
      disabled={!canOperate}
      onClick={() => mutate({ params: { game, id }, body: { state: state === to ? "open" : to } })}
    >
      {state === to ? undoing : label}
    </Button>
  );
  return (
    <Group gap={6}>
      {latest && (
        <Button component={Link} href={addressBefore({ game, ...latest }, latest.t)} leftSection={<Play size={14} />}>
          Watch the latest
        </Button>
      )}
      {toggle("resolved", "Resolve", "Reopen")}
      {toggle("ignored", "Ignore", "Stop ignoring")}
    </Group>
  );
}

function Occurrences({ game, group }: { game: string; group: ErrorDetail }): ReactNode {
  return (
    <ul className={classes.rows} aria-label="Occurrences">
      {group.occurrences.map(({ id, device, session, build, time, t, title }) => (
        <li key={id}>
          <Link className={classes.occurrence} href={addressBefore({ game, device, session }, t)} title={title}>
            <Play size={13} />
            <span className={classes.title}>{device}</span>
            <span className={classes.facts}>
              {build !== null && <span>{build}</span>}
              <span>at {formatSessionTime(t, 1)}</span>
              <span>{formatDateTime(time)}</span>
            </span>
          </Link>
        </li>
      ))}
    </ul>
  );
}

interface DetailProps {
  game: string;
  id: string;
  query: ErrorQuery;
  refreshMs: number;
}

export function GroupDetail({ game, id, query, refreshMs }: DetailProps): ReactNode {
  const [, change] = useAddressState();
  const answer = useApi(getError, { params: { game, id }, query }, { refetchInterval: refreshMs, keepPrevious: true });
  const section = useRef<HTMLElement>(null);
  // Take the focus, since the list before this may be hundreds of tab stops long, or hidden on a phone.
  useEffect(() => section.current?.focus(), []);
  function close(): void {
    const row = document.querySelector<HTMLElement>(`.${classes.group}[aria-current]`);
    change({ group: undefined });
    requestAnimationFrame(() => row?.focus());
  }
  return (
    <section
      ref={section}
      className={classes.detail}
      aria-label="Error group"
      tabIndex={-1}
      onKeyDown={({ key }) => key === "Escape" && close()}
    >
      <Group justify="space-between" align="start" wrap="nowrap">
        <Title order={2} size="h5">
          {answer.data?.title ?? "Error group"}
        </Title>
        <IconButton icon={X} label="Close the group" onClick={close} />
      </Group>
      <Answer query={answer}>
        {(group) => (
          <>
            <GroupFacts group={group} />
            <Actions game={game} group={group} />
            <LackingMaps game={game} group={group} />
            {group.frames.length > 0 && <Stack frames={group.frames} />}
            {group.data !== null && (
              <details>
                <summary>The latest event's data</summary>
                <pre className={classes.stack}>{JSON.stringify(group.data, null, 2).slice(0, MOST_DATA_CHARS)}</pre>
              </details>
            )}
            <Text size="xs" c="dimmed">
              {group.count > group.occurrences.length &&
                `The latest ${group.occurrences.length} of ${formatCount(group.count)}. `}
              Each occurrence opens the twin {LEAD_MS / 1000} s before it.
            </Text>
            <Occurrences game={game} group={group} />
          </>
        )}
      </Answer>
    </section>
  );
}
