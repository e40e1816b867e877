import { Button, Popover, Stack, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { type HistoryEntry, type Layer, previewRollback, rollBackLayer } from "../../../../shared/api/config.ts";
import { describeReplace } from "../../../../shared/config/describe-preview.ts";
import { scopeOf } from "../../../../shared/config/layers.ts";
import { diffValues, sameValue } from "../../../../shared/config/values.ts";
import { describeError, useApi, useApiMutation } from "../../../data/api.ts";
import { useCanOperate } from "../../../data/console.ts";
import { ChangeList } from "../change-list.tsx";
import { useOwnVersions } from "../drafts.ts";
import { PreviewText } from "../preview.tsx";

/** `Undo` removes the user's own change, `Revert` removes someone else's, and `Restore` brings back a whole version. */
type Verb = "Undo" | "Revert" | "Restore";

interface RollbackProps {
  game: string;
  entry: HistoryEntry;
  current: Layer;
}

function Confirmation({
  game,
  entry,
  current,
  verb,
  onDone,
}: RollbackProps & { verb: Verb; onDone(): void }): ReactNode {
  const { version } = entry;
  const request = { ...scopeOf(entry), ...(verb === "Restore" ? { version } : { undo: version }) };
  const { data, error } = useApi(previewRollback, { params: { game }, body: request }, { forget: true });
  const own = useOwnVersions(game);
  const rollBack = useApiMutation(rollBackLayer, {
    onSuccess(made) {
      own.add([made]);
      onDone();
    },
  });
  if (!data || error) return <PreviewText error={error ? describeError(error) : undefined} />;
  const { before, write, preview } = data;
  const body = { ...request, baseVersion: write.baseVersion, basis: preview.basis };
  const keepsLater = verb !== "Restore" && version !== current.version;
  return (
    <Stack gap={6}>
      {verb === "Revert" && <Text size="xs">This change was made by {entry.by}, not from this tab.</Text>}
      <ChangeList changes={diffValues(before.values, write.values)} />
      <Text size="xs" c="dimmed">
        {keepsLater && "The later changes stay. "}
        {describeReplace(before.replace, write.replace)}
      </Text>
      <PreviewText preview={preview} />
      <Button
        disabled={preview.faults.length > 0}
        loading={rollBack.isPending}
        onClick={() => rollBack.mutate({ params: { game }, body })}
      >
        {keepsLater
          ? `Take version ${version} out`
          : `Roll back to version ${verb === "Restore" ? version : version - 1}`}
      </Button>
    </Stack>
  );
}

function RollbackButton({ verb, ...props }: RollbackProps & { verb: Verb }): ReactNode {
  const [opened, setOpened] = useState(false);
  const canOperate = useCanOperate();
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
          {verb}
        </Button>
      </Popover.Target>
      <Popover.Dropdown p="sm">
        <Confirmation {...props} verb={verb} onDone={() => setOpened(false)} />
      </Popover.Dropdown>
    </Popover>
  );
}

/** The buttons that roll back one entry of the history. `undoable` marks this tab's last change of its layer. */
export function RollbackButtons({ undoable, ...props }: RollbackProps & { undoable: boolean }): ReactNode {
  const { entry, current } = props;
  if (entry.action === "rollout started" || entry.action === "rollout undone") return null;
  const verbs: Verb[] = undoable ? ["Undo"] : entry.version === current.version ? ["Revert"] : [];
  if (!sameValue(entry.values, current.values) || entry.replace !== current.replace) verbs.push("Restore");
  return verbs.map((verb) => <RollbackButton key={verb} {...props} verb={verb} />);
}
