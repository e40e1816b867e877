import { Button, Group, Progress, Stack, Text } from "@mantine/core";
import { Check, Layers, Rocket, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { abortRollout, advanceRollout, type Rollout } from "../../../../shared/api/rollouts.ts";
import { layerName } from "../../../../shared/config/layers.ts";
import { diffValues } from "../../../../shared/config/values.ts";
import { useApiMutation } from "../../../data/api.ts";
import { useConnected } from "../../../data/connection-context.ts";
import { useCanOperate } from "../../../data/console.ts";
import { Empty } from "../../../ui/empty.tsx";
import { formatDateTime, formatDuration } from "../../../ui/format.ts";
import { Status } from "../../../ui/status.tsx";
import { ChangeList } from "../change-list.tsx";
import classes from "../config.module.css";
import { RolloutEvidence } from "./rollout-evidence.tsx";

const looks = {
  running: { icon: Rocket, tone: "accent", label: "Running" },
  done: { icon: Check, tone: "good", label: "Done" },
  rolledBack: { icon: Undo2, tone: "bad", label: "Rolled back" },
} as const;

function outlookOf({ manual, passed, watchedSince, holdMs, health }: Rollout): string {
  if (passed) return "This stage has passed, and waits for an operator";
  const leftMs = Math.round((watchedSince + holdMs - Date.now()) / 1000) * 1000;
  if (leftMs <= 0 || health?.changed.heard === 0) return "Not enough evidence to go on yet";
  return `${manual ? "Enough evidence" : "Goes on"} in ${formatDuration(leftMs)}, if all stays well`;
}

function Controls({ rollout }: { rollout: Rollout }): ReactNode {
  const { game, number, stages, stage } = rollout;
  const [advance, abort] = [useApiMutation(advanceRollout), useApiMutation(abortRollout)];
  const disabled = !useCanOperate() || advance.isPending || abort.isPending;
  const connected = useConnected();
  const next = stages[stage + 1];
  return (
    <Group gap={6}>
      <Text size="xs" c="dimmed" flex="1 1 120px">
        {connected ? outlookOf(rollout) : "This is the last that was heard of it"}
      </Text>
      <Button
        variant="default"
        disabled={disabled}
        onClick={() => abort.mutate({ params: { game }, body: { number } })}
      >
        Roll back
      </Button>
      <Button disabled={disabled} onClick={() => advance.mutate({ params: { game }, body: { number, stage } })}>
        {next ? `Go to ${next}% now` : "Finish now"}
      </Button>
    </Group>
  );
}

function RolloutItem({ rollout, first }: { rollout: Rollout; first: boolean }): ReactNode {
  const { state, stages, stage, health, reason } = rollout;
  const { label, ...look } = looks[state];
  const percent = stages[stage] ?? 100;
  return (
    <Stack component="li" gap={6}>
      <Group gap="2px 8px">
        <Status {...look}>{state === "done" ? label : `${label} at ${percent}%`}</Status>
        <Text size="xs" c="dimmed" className={classes.wrap}>
          {layerName(rollout)} · {rollout.by} · {formatDateTime(rollout.startedAt)}
        </Text>
      </Group>
      {state === "running" && <Progress aria-label={`Stages: ${stages.join("%, ")}%`} size="sm" value={percent} />}
      <ChangeList changes={diffValues(rollout.before, rollout.values)} />
      {reason && (
        <Text size="xs" c={state === "rolledBack" ? "red" : "yellow"} className={classes.wrap}>
          {reason}
        </Text>
      )}
      {first ? (
        <RolloutEvidence {...rollout} />
      ) : (
        health && (
          <details>
            <Text component="summary" size="xs" c="dimmed">
              Evidence
            </Text>
            <RolloutEvidence {...rollout} />
          </details>
        )
      )}
      {state === "running" && <Controls rollout={rollout} />}
    </Stack>
  );
}

export function RolloutList({ rollouts }: { rollouts: Rollout[] }): ReactNode {
  if (rollouts.length === 0) {
    return (
      <Empty icon={Layers} title="No rollouts yet">
        Change a value in the game's or a tag's layer, then choose Roll out to try it on a few devices first.
      </Empty>
    );
  }
  return (
    <ul className={classes.rows} aria-label="Rollouts">
      {rollouts.map((rollout, i) => (
        <RolloutItem key={rollout.number} rollout={rollout} first={i === 0} />
      ))}
    </ul>
  );
}
