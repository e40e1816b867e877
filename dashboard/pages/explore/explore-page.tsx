import { NativeSelect, SegmentedControl, Text } from "@mantine/core";
import { ChartLine } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { useLocation } from "wouter";
import { useLocationProperty } from "wouter/use-browser-location";
import { runQuery } from "../../../shared/api/query.ts";
import { useApi } from "../../data/api.ts";
import { choiceIn, useAddressState } from "../../ui/address-state.ts";
import { ConnectButton } from "../../ui/connect-button.tsx";
import { Empty } from "../../ui/empty.tsx";
import { Page } from "../../ui/page.tsx";
import { modes } from "./modes.ts";
import { OpenSaved } from "./saved/open-saved.tsx";
import { SavedList } from "./saved/saved-list.tsx";
import { TablesAnswer } from "./tables-answer.tsx";

const GAMES = "SELECT game FROM sessions GROUP BY game ORDER BY max(time) DESC, game";
const REFRESH_MS = { some: 30_000, none: 3000 };

export function ExplorePage(): ReactNode {
  const [address] = useAddressState();
  const [, navigate] = useLocation();
  const answer = useApi(
    runQuery,
    { body: { sql: GAMES } },
    { refetchInterval: ({ state }) => (state.data?.rows.length === 0 ? REFRESH_MS.none : REFRESH_MS.some) },
  );
  const games = answer.data?.rows.map(([name]) => String(name)) ?? [];
  // The page keeps showing its game when another game begins a session.
  const firstGame = useRef<string>(undefined);
  firstGame.current ??= games[0];
  const game = address.get("game") ?? firstGame.current;
  const mode = choiceIn(address, "mode", Object.keys(modes));
  const View = modes[mode]?.View;

  // Remembers the address of each mode of each game, so that it comes back as it was left.
  const left = useRef(new Map<string, string>());
  const saved = address.get("saved");
  const isNameAlone = saved !== null && !address.has("mode");
  const here = useLocationProperty(() => location.search + location.hash);
  useEffect(() => void (isNameAlone || left.current.set(`${mode}/${game}`, here)), [isNameAlone, mode, game, here]);
  function show(to: { mode: string; game?: string }): void {
    const fresh = `?${new URLSearchParams({ mode: to.mode, ...(to.game && { game: to.game }) })}`;
    navigate(`/explore${left.current.get(`${to.mode}/${to.game}`) || fresh}`);
  }

  const switcher = (
    <SegmentedControl
      aria-label="Mode"
      value={mode}
      data={Object.entries(modes).map(([value, { label }]) => ({ value, label }))}
      onChange={(value) => show({ mode: value, game })}
    />
  );
  const gameSelect = game && (
    <NativeSelect
      aria-label="Game"
      maw={200}
      value={game}
      data={[...new Set([...games, game])].sort()}
      onChange={({ target }) => show({ mode, game: target.value })}
    />
  );
  const summary = (
    <>
      {switcher}
      {saved && (
        <Text size="sm" c="dimmed" maw="min(90vw, 480px)" truncate>
          From “{saved}”
        </Text>
      )}
    </>
  );
  const actions = (
    <>
      {gameSelect}
      <SavedList game={game} />
    </>
  );
  return (
    <Page title="Explore" summary={summary} actions={actions} fill>
      <TablesAnswer query={answer}>
        {() =>
          isNameAlone ? (
            <OpenSaved name={saved} game={game} />
          ) : game && View ? (
            <View key={game} game={game} />
          ) : (
            <Empty icon={ChartLine} title="No game has connected yet" action={<ConnectButton />}>
              Ask about the events, values and frames of every session here. Each answer leads to its moments.
            </Empty>
          )
        }
      </TablesAnswer>
    </Page>
  );
}
