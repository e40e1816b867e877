import { NativeSelect } from "@mantine/core";
import { SlidersHorizontal } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { useLocation, useSearchParams } from "wouter";
import { getForms, listConfigStates, listLayers } from "../../../shared/api/config.ts";
import { scopeOf } from "../../../shared/config/layers.ts";
import { useApi, useApiAhead } from "../../data/api.ts";
import { configAddress } from "../../ui/addresses.ts";
import { Answer } from "../../ui/answer.tsx";
import { ConnectButton } from "../../ui/connect-button.tsx";
import { Empty } from "../../ui/empty.tsx";
import { Page } from "../../ui/page.tsx";
import { STATES_REFETCH_MS } from "./config-state.tsx";
import { GameConfig } from "./game/game-config.tsx";
import { NamePicker } from "./game/name-picker.tsx";

export function ConfigPage(): ReactNode {
  const [search] = useSearchParams();
  const [, navigate] = useLocation();
  const parameter = (name: string): string | undefined => search.get(name) || undefined;
  const states = useApi(listConfigStates, { query: { brief: true } }, { refetchInterval: STATES_REFETCH_MS });
  // The page stays on the game that it opened with, even if another appears before it in the list.
  const firstGame = useRef<string>(undefined);
  firstGame.current ??= states.data?.games[0];
  const game = parameter("game") ?? firstGame.current;
  const games = [...new Set([...(states.data?.games ?? []), ...(game ? [game] : [])])];
  const layers = useApi(listLayers, { params: { game: game ?? "" } }, { enabled: game !== undefined });
  const scope = scopeOf({ tag: parameter("tag"), device: parameter("device") });
  useApiAhead(getForms, { params: { game: game ?? "" }, query: scope }, { enabled: game !== undefined });
  const open = (name: string): void => navigate(configAddress(name));

  return (
    <Page
      title="Config"
      fill
      summary={
        game && (
          <NativeSelect
            aria-label="Game"
            data={games}
            value={game}
            onChange={(event) => open(event.currentTarget.value)}
          />
        )
      }
      actions={<NamePicker noun="game" known={games} onPick={open} />}
    >
      <Answer query={states}>
        {({ devices, away = [] }) =>
          game === undefined ? (
            <Empty icon={SlidersHorizontal} title="No game yet" action={<ConnectButton />}>
              Connect a game, or name one above to set its config before its first device connects.
            </Empty>
          ) : (
            <Answer query={layers}>
              {(stored) => (
                <GameConfig
                  key={game}
                  {...{ game, scope }}
                  tab={parameter("tab")}
                  layers={stored}
                  devices={devices.filter((device) => device.game === game)}
                  away={away.filter((group) => group.game === game)}
                />
              )}
            </Answer>
          )
        }
      </Answer>
    </Page>
  );
}
