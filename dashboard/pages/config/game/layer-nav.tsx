import { NavLink, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import type { ConfigStatus, Layer } from "../../../../shared/api/config.ts";
import { alphabetically, type Scope, scopeName } from "../../../../shared/config/layers.ts";
import { isEmpty, leavesOf } from "../../../../shared/config/values.ts";
import { configAddress } from "../../../ui/addresses.ts";
import { plural } from "../../../ui/format.ts";
import { draftKey, useDrafts } from "../drafts.ts";
import { findLayer } from "../stored-layers.ts";
import { NamePicker } from "./name-picker.tsx";

/** At most this many are listed. The picker finds the others. */
const MAX_LISTED = 30;

interface LayerNavProps {
  game: string;
  scope: Scope;
  tab?: string;
  layers: Layer[];
  devices: ConfigStatus[];
  away: { tags: string[] }[];
}

/** A game's layers, in the order in which they apply. */
export function LayerNav({ game, scope, tab, layers, devices, away }: LayerNavProps): ReactNode {
  const [, navigate] = useLocation();
  const [drafts] = useDrafts();
  const isEdited = (one: Scope): boolean => Object.hasOwn(drafts, draftKey(game, one));
  const edited = devices.flatMap(({ device }) => (isEdited({ device }) ? { device } : []));
  const inUse: Scope[] = [scope, ...edited, ...layers.filter(({ values }) => !isEmpty(values))];
  const tags = [
    ...new Set([...inUse.flatMap(({ tag }) => tag ?? []), ...[...devices, ...away].flatMap((device) => device.tags)]),
  ];
  const withLayers = [...new Set(inUse.flatMap(({ device }) => device ?? []))];
  const listed = (names: string[]): string[] => alphabetically(names.slice(0, MAX_LISTED));

  function link(to: Scope): ReactNode {
    const keys = leavesOf(findLayer(layers, to).values).length;
    const active = scopeName(to) === scopeName(scope);
    return (
      <NavLink
        key={scopeName(to)}
        component={Link}
        href={configAddress(game, to, tab)}
        aria-current={active ? "page" : undefined}
        label={to.device ?? to.tag ?? "Every device"}
        rightSection={
          isEdited(to) ? (
            <Text size="xs" c="yellow">
              unsent
            </Text>
          ) : (
            keys > 0 && <Text size="xs">{plural(keys, "key")}</Text>
          )
        }
        noWrap
        px={8}
        py={3}
        bdrs="md"
      />
    );
  }
  const heading = (text: string): ReactNode => (
    <Text size="xs" c="dimmed" fw={600} mt={6}>
      {text}
    </Text>
  );
  return (
    <Stack component="nav" aria-label="Layers" gap={4}>
      {heading("Game")}
      {link({})}
      {heading("Tags, over the game")}
      {listed(tags).map((tag) => link({ tag }))}
      <NamePicker noun="tag" known={tags} onPick={(tag) => navigate(configAddress(game, { tag }, tab))} />
      {heading("Devices, over their tags")}
      {listed(withLayers).map((device) => link({ device }))}
      <NamePicker
        noun="device"
        known={devices.map(({ device }) => device)}
        onPick={(device) => navigate(configAddress(game, { device }, tab))}
      />
    </Stack>
  );
}
