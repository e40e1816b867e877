import { Button, Checkbox, Group, Text } from "@mantine/core";
import { useCallbackRef, useDebouncedValue } from "@mantine/hooks";
import { Gamepad2, SearchX, TriangleAlert } from "lucide-react";
import { type ReactNode, useDeferredValue, useMemo, useRef, useState } from "react";
import { useSearchParams } from "wouter";
import { fleetPeriodMs, pageDevices } from "../../../shared/api/devices.ts";
import type { AnswerOf } from "../../../shared/api/endpoint.ts";
import { devicePath } from "../../../shared/protocol/topics.ts";
import { useApi } from "../../data/api.ts";
import { conditionOf, type Outage } from "../../data/condition.ts";
import { useConsole } from "../../data/console.ts";
import { BASE_PATH } from "../../data/console-url.ts";
import { useOutage } from "../../data/use-condition.ts";
import { choiceIn, useAddressState } from "../../ui/address-state.ts";
import { Answer } from "../../ui/answer.tsx";
import { ConnectButton } from "../../ui/connect-button.tsx";
import { Empty } from "../../ui/empty.tsx";
import { formatCount, plural } from "../../ui/format.ts";
import { onDemand } from "../../ui/on-demand.tsx";
import { Page } from "../../ui/page.tsx";
import { Status } from "../../ui/status.tsx";
import { useConfigStates } from "../config/config-state.tsx";
import { type CardSize, cardSizes, sizeFor } from "./card-layout.ts";
import { FleetPager } from "./fleet-pager.tsx";
import { arrange, type FleetDevice, troubleOf } from "./fleet-query.ts";
import { FleetToolbar } from "./fleet-toolbar.tsx";
import { Wall } from "./wall.tsx";

const TYPING_MS = 150;

type FleetAnswer = AnswerOf<typeof pageDevices>;

const SelectionBar = onDemand(
  async () => (await import("./selection-bar.tsx")).SelectionBar,
  () => null,
);

function NoDevices(): ReactNode {
  const games = useConsole()?.games ?? [];
  const actions = (
    <Group gap={6} justify="center">
      <ConnectButton />
      {games.map((game) => (
        <Button key={game} component="a" href={`${BASE_PATH}/play/${game}/`} target="_blank" variant="default">
          Play {game}
        </Button>
      ))}
    </Group>
  );
  return (
    <Empty icon={Gamepad2} title="No devices yet" action={actions}>
      A game appears here, live, with its first message. Connect your own, or play a bundled one in another tab.
    </Empty>
  );
}

function Summary({
  devices,
  games,
  isKnown,
}: {
  devices: FleetDevice[];
  games: FleetAnswer["games"];
  isKnown: boolean;
}): ReactNode {
  const total = (count: "devices" | "live"): number => games.reduce((sum, game) => sum + game[count], 0);
  const troubled = devices.filter((device) => troubleOf(device) > 0).length;
  return (
    <>
      <Text size="xs" c="dimmed">
        {plural(total("devices"), "device")}
        {isKnown && `, ${formatCount(total("live"))} live`}
      </Text>
      {isKnown && troubled > 0 && (
        <Status icon={TriangleAlert} tone="warn">
          {formatCount(troubled)} in trouble
        </Status>
      )}
    </>
  );
}

function Fleet({
  answer: { devices: answer, games, next },
  outage,
}: {
  answer: FleetAnswer;
  outage: Outage;
}): ReactNode {
  const configs = useConfigStates();
  const [query, setQuery] = useSearchParams();
  const [, change] = useAddressState();
  const devices = useMemo(
    () =>
      answer.map((device) => ({
        ...device,
        condition: conditionOf(device, outage),
        config: outage === "console" ? undefined : configs.get(devicePath(device)),
      })),
    [answer, configs, outage],
  );
  // Deferred, so that the miniatures keep moving while a hundred cards are brought up to date.
  const shown = useDeferredValue(useMemo(() => arrange(devices, query), [devices, query]));
  const size = query.has("size")
    ? (choiceIn(query, "size", Object.keys(cardSizes)) as CardSize)
    : sizeFor(
        games.reduce((sum, game) => sum + game.devices, 0),
        innerWidth,
      );

  const [selected, setSelected] = useState<ReadonlySet<string>>(new Set());
  const lastToggled = useRef("");
  const toggle = useCallbackRef((path: string, extend: boolean) => {
    const paths = shown.map(devicePath);
    const ends = [path, extend ? lastToggled.current : path]
      .map((end) => paths.indexOf(end))
      .filter((index) => index >= 0);
    const next = new Set(selected);
    for (const one of paths.slice(Math.min(...ends), Math.max(...ends) + 1))
      next[selected.has(path) ? "delete" : "add"](one);
    lastToggled.current = path;
    setSelected(next);
  });
  // An action never reaches a device that the filter hides.
  const picked = shown.filter((device) => selected.has(devicePath(device)));
  const all = picked.length > 0 && picked.length === shown.length;

  const detail = games.length > 0 && (
    <Button variant="default" onClick={() => change({ detail: 1 })}>
      Detail
    </Button>
  );
  const clear = (
    <Button variant="default" onClick={() => setQuery({}, { replace: true })}>
      Show all devices
    </Button>
  );
  return (
    <Page
      title="Fleet"
      summary={games.length > 0 && <Summary devices={devices} games={games} isKnown={outage !== "console"} />}
      actions={
        selected.size > 0 ? <SelectionBar devices={picked} onForgotten={() => setSelected(new Set())} /> : detail
      }
      fill
    >
      {games.length === 0 ? (
        <NoDevices />
      ) : (
        <>
          <FleetToolbar games={games.map(({ game }) => game)} size={size}>
            <Checkbox
              px={7}
              aria-label="Select all that are shown"
              checked={all}
              indeterminate={picked.length > 0 && !all}
              onChange={() => setSelected(new Set(picked.length > 0 ? [] : shown.map(devicePath)))}
            />
          </FleetToolbar>
          {shown.length === 0 && <Empty icon={SearchX} title="No device matches" action={clear} />}
          <Wall devices={shown} size={size} selected={selected} onToggle={toggle} />
          <FleetPager next={next} />
        </>
      )}
    </Page>
  );
}

export function FleetPage(): ReactNode {
  const [address] = useSearchParams();
  const [search] = useDebouncedValue(address.get("q"), TYPING_MS);
  const { game, after } = Object.fromEntries(address);
  // If the address has an invalid filter, fetch the first page without any. The page then filters it itself.
  const query = pageDevices.query.safeParse({
    game: game || undefined,
    search: search || undefined,
    after: after || undefined,
  }).data;
  // The page polls, since presence and frame rates change without any announcement from the console.
  const [count, setCount] = useState(0);
  const devices = useApi(pageDevices, { query }, { refetchInterval: fleetPeriodMs(count), keepPrevious: true });
  const shown = devices.data?.devices.length ?? 0;
  if (fleetPeriodMs(shown) !== fleetPeriodMs(count)) setCount(shown);
  const outage = useOutage(devices);
  return <Answer query={devices}>{(answer) => <Fleet answer={answer} outage={outage} />}</Answer>;
}
