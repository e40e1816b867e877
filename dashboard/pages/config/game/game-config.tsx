import { Anchor, Group, Stack, Tabs, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { type ConfigStates, type ConfigStatus, getResolved, type Layer } from "../../../../shared/api/config.ts";
import { listRollouts } from "../../../../shared/api/rollouts.ts";
import { covers, layerName, type Scope, scopeName } from "../../../../shared/config/layers.ts";
import type { DeviceKey } from "../../../../shared/protocol/topics.ts";
import { useApi } from "../../../data/api.ts";
import { configAddress, deviceAddress } from "../../../ui/addresses.ts";
import { Answer } from "../../../ui/answer.tsx";
import { useLater } from "../../../ui/use-later.ts";
import { CommandConsole } from "../../commands/command-console.tsx";
import classes from "../config.module.css";
import { STATES_REFETCH_MS } from "../config-state.tsx";
import { DeviceStates } from "../device-states.tsx";
import { LayerEditor } from "../layer-editor.tsx";
import { ResolvedTable, StateLine } from "../resolved-table.tsx";
import { findLayer, layersBelow, useRolloutLock } from "../stored-layers.ts";
import { AdoptionOffer } from "./adoption-offer.tsx";
import { HistoryList } from "./history-list.tsx";
import { LayerNav } from "./layer-nav.tsx";
import { RolloutList } from "./rollout-list.tsx";

const TABS = ["devices", "history", "rollouts", "commands"];

interface GameConfigProps {
  game: string;
  scope: Scope;
  tab?: string;
  layers: Layer[];
  devices: ConfigStatus[];
  away: NonNullable<ConfigStates["away"]>;
}

function DeviceDetail({ game, device }: DeviceKey): ReactNode {
  return (
    <Answer query={useApi(getResolved, { params: { game, device } }, { refetchInterval: STATES_REFETCH_MS })}>
      {(resolved) => (
        <Stack gap="xs">
          <Group justify="space-between">
            <StateLine status={resolved} />
            <Anchor component={Link} href={deviceAddress(resolved)} size="xs">
              Open its twin
            </Anchor>
          </Group>
          <ResolvedTable resolved={resolved} />
        </Stack>
      )}
    </Answer>
  );
}

export function GameConfig(props: GameConfigProps): ReactNode {
  const { game, scope, layers, devices, away } = props;
  const [, navigate] = useLocation();
  const rollouts = useApi(listRollouts, { params: { game } });
  const running = rollouts.data?.[0]?.state === "running";
  const lock = useRolloutLock(game, scope);
  const tab = TABS.find((name) => name === props.tab) ?? "devices";
  const layer = findLayer(layers, scope);
  const under = devices.filter(({ device, tags }) => covers(scope, device, tags));
  const awayUnder = away.reduce((sum, { tags, count }) => sum + (covers(scope, "", tags) ? count : 0), 0);
  const { device = "" } = scope;
  const resolved = useApi(getResolved, { params: { game, device } }, { enabled: device !== "" }).data;
  const below = device && resolved ? layersBelow(resolved, scope) : scope.tag ? [findLayer(layers, {})] : [];
  const isListed = useLater();
  const kept = resolved?.kept;
  const heading = (
    <Title order={2} className={classes.wrap}>
      The {layerName(scope)}{" "}
      <Text span size="xs" c="dimmed">
        {layer.version > 0 ? `version ${layer.version}` : "never set"}
      </Text>
    </Title>
  );
  return (
    <div className={classes.columns}>
      <div className={classes.column}>
        <LayerNav {...props} />
      </div>
      <div className={classes.column}>
        <AdoptionOffer game={game} />
        <LayerEditor key={scopeName(scope)} {...{ game, layer, heading, lock, below, kept }} />
      </div>
      <Tabs
        className={classes.column}
        pt={4}
        keepMounted={false}
        value={tab}
        onChange={(next) => navigate(configAddress(game, scope, next ?? undefined), { replace: true })}
      >
        <Tabs.List mb="xs">
          <Tabs.Tab px="xs" value="devices">
            {scope.device ? "Device" : "Devices"}
          </Tabs.Tab>
          <Tabs.Tab px="xs" value="history">
            History
          </Tabs.Tab>
          <Tabs.Tab px="xs" value="rollouts">
            {running ? "Rollouts (1 running)" : "Rollouts"}
          </Tabs.Tab>
          <Tabs.Tab px="xs" value="commands">
            Commands
          </Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value="devices">
          {scope.device ? (
            <DeviceDetail game={game} device={scope.device} />
          ) : (
            isListed && <DeviceStates devices={under} away={awayUnder} />
          )}
        </Tabs.Panel>
        <Tabs.Panel value="history">
          <HistoryList {...{ game, scope, layers }} />
        </Tabs.Panel>
        <Tabs.Panel value="rollouts">
          <Answer query={rollouts}>{(data) => <RolloutList rollouts={data} />}</Answer>
        </Tabs.Panel>
        <Tabs.Panel value="commands">
          <CommandConsole
            key={scopeName(scope)}
            target={{ game, tag: scope.tag, devices: scope.device ? [scope.device] : undefined }}
            reach={under.length + awayUnder}
          />
        </Tabs.Panel>
      </Tabs>
    </div>
  );
}
