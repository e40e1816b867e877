import { NativeSelect, Text, TextInput } from "@mantine/core";
import { CircleCheck, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { type ErrorGroup, type ErrorQuery, listErrors } from "../../../shared/api/errors.ts";
import { runQuery } from "../../../shared/api/query.ts";
import { useApi } from "../../data/api.ts";
import { useAddressState, useChoice, useTyped } from "../../ui/address-state.ts";
import { Answer } from "../../ui/answer.tsx";
import { ConnectButton } from "../../ui/connect-button.tsx";
import { Empty } from "../../ui/empty.tsx";
import { formatCount, plural } from "../../ui/format.ts";
import { Page } from "../../ui/page.tsx";
import classes from "./errors.module.css";
import { GroupDetail } from "./group-detail.tsx";
import { GroupList } from "./group-list.tsx";

/** The page polls, because the console does not announce new errors. */
const REFRESH_MS = 5000;
const MOST_ROWS = 200;

const GAMES = `SELECT game, coalesce(list(build ORDER BY since DESC) FILTER (build IS NOT NULL), [])[:200] FROM (
  SELECT game, build, min(time) AS since, sum(errors) AS errors FROM sessions GROUP BY ALL
) GROUP BY game ORDER BY sum(errors) DESC, game`;

const shows: Record<string, { label: string; states: ErrorGroup["state"][] }> = {
  unresolved: { label: "Unresolved", states: ["open", "returned"] },
  resolved: { label: "Resolved", states: ["resolved"] },
  ignored: { label: "Ignored", states: ["ignored"] },
  all: { label: "All states", states: ["open", "returned", "resolved", "ignored"] },
};
const trends: Record<string, { label: string; stepMs: number }> = {
  hours: { label: "Trend of 24 hours", stepMs: 3_600_000 },
  minutes: { label: "Trend of 24 minutes", stepMs: 60_000 },
  days: { label: "Trend of 24 days", stepMs: 86_400_000 },
};

const optionsOf = (choices: Record<string, { label: string }>) =>
  Object.entries(choices).map(([value, { label }]) => ({ value, label }));

function GameErrors({ game, query, show }: { game: string; query: ErrorQuery; show: string }): ReactNode {
  const [address] = useAddressState();
  const answer = useApi(listErrors, { params: { game }, query }, { refetchInterval: REFRESH_MS });
  const id = address.get("group") ?? undefined;
  function list(all: ErrorGroup[]): ReactNode {
    const words = address.get("search")?.toLowerCase().match(/\S+/g) ?? [];
    const found = all.filter(({ title, place }) =>
      words.every((word) => `${title} ${place ?? ""}`.toLowerCase().includes(word)),
    );
    const groups = found.filter(({ state }) => shows[show]?.states.includes(state));
    if (found.length === 0 && all.length > 0) {
      return (
        <Empty icon={SearchX} title="No group has these words">
          Search for a part of a message, a function or a file.
        </Empty>
      );
    }
    if (groups.length === 0) {
      return all.length > 0 ? (
        <Empty icon={SearchX} title={`No ${show} errors`}>
          Choose All states to see the {plural(found.length, "other group")}.
        </Empty>
      ) : (
        <Empty icon={CircleCheck} title={`No errors in ${query.build ? `build ${query.build}` : game}`}>
          The SDK reports uncaught errors by itself. Any event of level "error" appears here too.
        </Empty>
      );
    }
    return (
      <>
        <GroupList groups={groups.slice(0, MOST_ROWS)} game={game} chosen={id} />
        {groups.length > MOST_ROWS && (
          <Text size="xs" c="dimmed" p="sm">
            These are the {formatCount(MOST_ROWS)} most frequent. Search, choose a build, or resolve or ignore some.
          </Text>
        )}
      </>
    );
  }
  return (
    <div className={classes.panes} data-chosen={id !== undefined || undefined}>
      <div className={classes.list}>
        <Answer query={answer}>{list}</Answer>
      </div>
      {id !== undefined && <GroupDetail key={id} {...{ game, id, query }} refreshMs={REFRESH_MS} />}
    </div>
  );
}

export function ErrorsPage(): ReactNode {
  const [address, change] = useAddressState();
  const [show, setShow] = useChoice("show", Object.keys(shows));
  const [trend, setTrend] = useChoice("trend", Object.keys(trends));
  const [typed, type] = useTyped(address.get("search") ?? "", (search) => change({ search }));
  const answer = useApi(runQuery, { body: { sql: GAMES } }, { refetchInterval: 3 * REFRESH_MS });
  const builds = new Map(answer.data?.rows as [game: string, builds: string[]][] | undefined);
  const game = address.get("game") ?? [...builds.keys()][0];
  const build = address.get("build") ?? undefined;
  const buildNames = [...new Set([...(builds.get(game ?? "") ?? []), ...(build ? [build] : [])])];
  const filters = game && (
    <>
      <TextInput
        type="search"
        aria-label="Search"
        placeholder="Search"
        w={150}
        value={typed}
        onChange={({ target }) => type(target.value)}
      />
      <NativeSelect
        aria-label="Game"
        value={game}
        data={[...new Set([...builds.keys(), game])].sort()}
        onChange={({ target }) => change({ game: target.value, build: undefined, group: undefined })}
      />
      <NativeSelect
        aria-label="Build"
        maw={200}
        value={build ?? ""}
        data={[{ value: "", label: "All builds" }, ...buildNames]}
        onChange={({ target }) => change({ game, build: target.value, group: undefined })}
      />
      <NativeSelect aria-label="State" value={show} data={optionsOf(shows)} onChange={(e) => setShow(e.target.value)} />
      <NativeSelect
        aria-label="Trend"
        value={trend}
        data={optionsOf(trends)}
        onChange={(e) => setTrend(e.target.value)}
      />
    </>
  );
  return (
    <Page title="Errors" actions={filters} fill>
      <Answer query={answer}>
        {() =>
          game ? (
            <GameErrors game={game} show={show} query={{ build, stepMs: trends[trend]?.stepMs }} />
          ) : (
            <Empty icon={CircleCheck} title="No game has connected yet" action={<ConnectButton />}>
              The errors of every session are grouped here, and each leads to the moment before it.
            </Empty>
          )
        }
      </Answer>
    </Page>
  );
}
