import { Button, Group, Text } from "@mantine/core";
import { useCallbackRef } from "@mantine/hooks";
import { GitCompareArrows, History, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { listSessions, type Session } from "../../../shared/api/sessions.ts";
import { sessionPath } from "../../../shared/protocol/topics.ts";
import { numberIn, useAddressState } from "../../ui/address-state.ts";
import { compareAddress } from "../../ui/addresses.ts";
import { Answer } from "../../ui/answer.tsx";
import { ConnectButton } from "../../ui/connect-button.tsx";
import { Empty } from "../../ui/empty.tsx";
import { Page } from "../../ui/page.tsx";
import { Importer } from "../transfer/importer.tsx";
import { ReplayList } from "../transfer/replay-list.tsx";
import { CrashFree } from "./crash-free.tsx";
import { useSessionDialogs } from "./session-dialogs.tsx";
import { FILTERS, SessionFilters } from "./session-filters.tsx";
import { useSessionSearch } from "./session-search.ts";
import { SessionTable } from "./session-table.tsx";
import classes from "./sessions.module.css";

const PAGE_ROWS = 50;
/** The page polls, because running sessions grow without an announcement. */
const REFRESH_MS = 3000;

function CompareButton({ chosen: [a, b] }: { chosen: Session[] }): ReactNode {
  return (
    <Button
      variant={b ? "filled" : "default"}
      leftSection={<GitCompareArrows size={14} />}
      title="Tick two sessions of one game; the first is the baseline"
      component={Link}
      href={compareAddress(a, b)}
    >
      Compare
    </Button>
  );
}

function NoSessions({ filtered }: { filtered: boolean }): ReactNode {
  const showAll = (
    <Button component={Link} href="/sessions" variant="default">
      Show all sessions
    </Button>
  );
  return filtered ? (
    <Empty icon={SearchX} title="No session matches" action={showAll}>
      Each word must be part of a name, note, game, device, id, build, platform or tag, or be a date.
    </Empty>
  ) : (
    <Empty icon={History} title="No sessions yet" action={<ConnectButton />}>
      Every run of a connected game is recorded here. You can also drop a recording on this page.
    </Empty>
  );
}

export function SessionsPage(): ReactNode {
  const [address, change] = useAddressState();
  const page = Math.max(1, Math.floor(numberIn(address, "page") ?? 1));
  const asked = listSessions.query.safeParse(Object.fromEntries(address)).data ?? listSessions.query.parse({});
  const query = { ...asked, offset: (page - 1) * PAGE_ROWS, limit: PAGE_ROWS + 1 };
  const { answer, loose } = useSessionSearch(query, FILTERS, { refetchInterval: REFRESH_MS });
  const [chosen, setChosen] = useState<Session[]>([]);
  const byBuild = address.has("builds");
  const [dialog, open] = useSessionDialogs();

  /** Toggles a session. At most two are chosen: the last two of the same game. */
  const choose = useCallbackRef((session: Session) => {
    const others = chosen.filter((other) => sessionPath(other) !== sessionPath(session));
    const sameGame = others.filter(({ game }) => game === session.game);
    setChosen(others.length < chosen.length ? others : [...sameGame.slice(-1), session]);
  });
  const turn = (label: string, to: number, possible: boolean): ReactNode => (
    <Button variant="default" disabled={!possible} onClick={() => change({ page: to })}>
      {label}
    </Button>
  );
  const actions = (
    <>
      <Button
        variant="default"
        aria-expanded={byBuild}
        onClick={() => change({ builds: byBuild ? undefined : "open" })}
      >
        Crash-free by build
      </Button>
      <CompareButton chosen={chosen} />
      <Importer />
    </>
  );
  return (
    <Page title="Sessions" actions={actions} fill>
      <ReplayList />
      <SessionFilters />
      {byBuild && <CrashFree asked={asked} />}
      {loose && FILTERS.some((name) => asked[name]) && (
        <Text size="xs" c="dimmed" px="md" py={4} role="status">
          Nothing matches in full. These sessions contain what you typed.
        </Text>
      )}
      <Answer query={answer}>
        {(sessions) =>
          sessions.length === 0 ? (
            <NoSessions filtered={address.size > 0} />
          ) : (
            <div className={classes.scroll}>
              <SessionTable
                sessions={sessions.slice(0, PAGE_ROWS)}
                sorting={asked}
                onSort={(sorting) => change({ ...sorting, page: undefined })}
                {...{ chosen, onChoose: choose, open }}
              />
              {(page > 1 || sessions.length > PAGE_ROWS) && (
                <Group justify="center" p="sm">
                  {turn("Previous", page - 1, page > 1)}
                  <Text size="xs">Page {page}</Text>
                  {turn("Next", page + 1, sessions.length > PAGE_ROWS)}
                </Group>
              )}
            </div>
          )
        }
      </Answer>
      {dialog}
    </Page>
  );
}
