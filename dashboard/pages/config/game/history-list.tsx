import { Button, Group, Popover, Stack, Text } from "@mantine/core";
import { History } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { type HistoryEntry, type Layer, listHistory, rollBackLayer } from "../../../../shared/api/config.ts";
import { layerName, type Scope, scopeName, scopeOf } from "../../../../shared/config/layers.ts";
import { diffValues, sameValue } from "../../../../shared/config/values.ts";
import { useApi, useApiMutation } from "../../../data/api.ts";
import { useCanOperate } from "../../../data/console.ts";
import { Answer } from "../../../ui/answer.tsx";
import { Empty } from "../../../ui/empty.tsx";
import { formatDateTime } from "../../../ui/format.ts";
import { ChangeList } from "../change-list.tsx";
import classes from "../config.module.css";
import { PreviewText, usePreview } from "../preview.tsx";

const PAGE = 30;

interface RollbackProps {
  game: string;
  current: Layer;
  target: Layer;
}

function RollbackConfirmation({ game, current, target, onDone }: RollbackProps & { onDone(): void }): ReactNode {
  const { tag, device, values, version } = target;
  const writes = useMemo(() => [{ tag, device, values }], [tag, device, values]);
  const preview = usePreview(game, writes);
  const rollBack = useApiMutation(rollBackLayer, { onSuccess: onDone });
  const body = { tag, device, version, baseVersion: current.version };
  return (
    <Stack gap={6}>
      <ChangeList changes={diffValues(current.values, values)} />
      <PreviewText {...preview} />
      <Button
        disabled={!preview.sendable}
        loading={rollBack.isPending}
        onClick={() => rollBack.mutate({ params: { game }, body })}
      >
        Roll back to version {version}
      </Button>
    </Stack>
  );
}

/** Undoes the layer's last change, or brings an earlier version back. */
function RollbackButton({ game, entry, current }: { game: string; entry: HistoryEntry; current?: Layer }): ReactNode {
  const [opened, setOpened] = useState(false);
  const canOperate = useCanOperate();
  const isLast = entry.version === current?.version;
  const target = isLast ? { ...scopeOf(entry), values: entry.before, version: entry.version - 1 } : entry;
  const madeVersion = entry.action !== "rollout started" && entry.action !== "rollout undone";
  if (!current || !madeVersion || sameValue(target.values, current.values)) return null;
  return (
    <Popover opened={opened} onChange={setOpened} position="bottom-end" width={300} shadow="md" trapFocus returnFocus>
      <Popover.Target>
        <Button
          size="compact-xs"
          variant="default"
          flex="none"
          disabled={!canOperate}
          onClick={() => setOpened(!opened)}
        >
          {isLast ? "Undo" : "Restore"}
        </Button>
      </Popover.Target>
      <Popover.Dropdown p="sm">
        <RollbackConfirmation {...{ game, current, target }} onDone={() => setOpened(false)} />
      </Popover.Dropdown>
    </Popover>
  );
}

export function HistoryList({ game, scope, layers }: { game: string; scope: Scope; layers: Layer[] }): ReactNode {
  const [limit, setLimit] = useState(PAGE);
  const history = useApi(listHistory, { params: { game }, query: { ...scope, limit } }, { keepPrevious: true });
  const row = (entry: HistoryEntry): ReactNode => (
    <Stack component="li" key={entry.number} gap={2}>
      <Group justify="space-between" wrap="nowrap" align="flex-start" gap="xs">
        <Text size="xs" c="dimmed" className={classes.wrap}>
          <Text span inherit fw={600} c="var(--mantine-color-text)">
            {layerName(entry)}, version {entry.version}
          </Text>{" "}
          · {entry.action} · {entry.by} · {formatDateTime(entry.time)}
        </Text>
        <RollbackButton {...{ game, entry }} current={layers.find((layer) => scopeName(layer) === scopeName(entry))} />
      </Group>
      <ChangeList changes={diffValues(entry.before, entry.values)} />
      {entry.note && (
        <Text size="xs" className={classes.wrap}>
          {entry.note}
        </Text>
      )}
    </Stack>
  );
  return (
    <Answer query={history}>
      {(entries) =>
        entries.length === 0 ? (
          <Empty icon={History} title="No changes yet">
            Send a change, and it stands here with who made it and a way back.
          </Empty>
        ) : (
          <>
            <ul className={classes.rows} aria-label="History">
              {entries.map(row)}
            </ul>
            {entries.length === limit && (
              <Button mt="xs" variant="default" onClick={() => setLimit(limit * 2)}>
                Show older changes
              </Button>
            )}
          </>
        )
      }
    </Answer>
  );
}
