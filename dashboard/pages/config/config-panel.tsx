import { Anchor, NativeSelect, Stack, Table, Text, Title } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { listLayers, type Resolved } from "../../../shared/api/config.ts";
import { scopeName, scopesOf } from "../../../shared/config/layers.ts";
import { formatPath, formatValue, leavesOf } from "../../../shared/config/values.ts";
import { devicePath } from "../../../shared/protocol/topics.ts";
import { useApi } from "../../data/api.ts";
import { configAddress } from "../../ui/addresses.ts";
import { Answer } from "../../ui/answer.tsx";
import { useMoment } from "../session/inspector/use-moment.ts";
import { LackNote, useLack } from "../session/lack-note.tsx";
import classes from "./config.module.css";
import { LayerEditor } from "./layer-editor.tsx";
import { PastLock } from "./past-lock.tsx";
import { ResolvedTable, StateLine } from "./resolved-table.tsx";
import { findLayer, layersBelow, useRolloutLock } from "./stored-layers.ts";

function ConfigAtCursor(): ReactNode {
  const reported = useMoment(200, ({ timeline, cursorT }) => timeline.latestAt("reported", cursorT)?.value ?? null);
  const lack = useLack(["reported"]);
  if (lack || reported === undefined) return <LackNote>{lack}</LackNote>;
  if (!reported) return <Text size="xs">The device had reported no config by this moment.</Text>;
  const body = leavesOf(reported.values ?? {})
    .slice(0, 300)
    .map(([path, value]) => [formatPath(path), formatValue(value)]);
  return (
    <>
      {reported.rev && (
        <StateLine status={{ state: reported.status ?? "applied", reason: reported.error?.slice(0, 500) }} />
      )}
      <Table
        fz="xs"
        layout="fixed"
        verticalSpacing={3}
        className={classes.wrap}
        data={{ head: ["Key", "In force at this moment"], body }}
      />
    </>
  );
}

function LiveConfig({ resolved }: { resolved: Resolved }): ReactNode {
  const { game, device, tags } = resolved;
  const [chosen, choose] = useState(scopeName({ device }));
  const layers = useApi(listLayers, { params: { game } });
  const scopes = scopesOf(device, tags);
  const scope = scopes.find((one) => scopeName(one) === chosen) ?? { device };
  const lock = useRolloutLock(game, scope);
  const label = (tag?: string, id?: string): string =>
    id ? "This device" : tag ? `Devices tagged ${tag}` : `Every device of ${game}`;
  const data = scopes.map((one) => ({ value: scopeName(one), label: label(one.tag, one.device) })).reverse();
  const heading = (
    <NativeSelect
      aria-label="Layer"
      miw={0}
      data={data}
      value={scopeName(scope)}
      onChange={(event) => choose(event.currentTarget.value)}
    />
  );
  return (
    <>
      <StateLine status={resolved} />
      <Answer query={layers}>
        {(stored) => (
          <LayerEditor
            key={scopeName(scope)}
            {...{ game, heading, lock }}
            layer={findLayer(stored, scope)}
            below={layersBelow(resolved, scope)}
            kept={resolved.kept}
          />
        )}
      </Answer>
      <Title order={2} fz="sm" mt="xs">
        Desired against reported
      </Title>
      <ResolvedTable resolved={resolved} />
      <Anchor component={Link} size="xs" href={configAddress(game, scope, "history")}>
        History and rollback
      </Anchor>
    </>
  );
}

/** A device's config beside its twin. It can be edited while live, and shows the past config while in the past. */
export function ConfigPanel(): ReactNode {
  return (
    <Stack gap="xs">
      <PastLock past={<ConfigAtCursor />}>
        {(resolved) => <LiveConfig key={devicePath(resolved)} resolved={resolved} />}
      </PastLock>
    </Stack>
  );
}
