import { Group, Progress, Text } from "@mantine/core";
import { Pause, Play, Square, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { describeMissing } from "../../../shared/api/recordings.ts";
import { controlReplay, listReplays, type ReplayView } from "../../../shared/api/replays.ts";
import { useApi, useApiMutation } from "../../data/api.ts";
import { useConnected } from "../../data/connection-context.ts";
import { useCanOperate } from "../../data/console.ts";
import { formatCount } from "../../ui/format.ts";
import { IconButton } from "../../ui/icon-button.tsx";
import classes from "./transfer.module.css";

const POLL_MS = 500;
const words = { playing: "Replaying", paused: "Paused", done: "Replayed", stopped: "Stopped", failed: "Failed" };
const isRunning = ({ state }: ReplayView): boolean => state === "playing" || state === "paused";

function ReplayRow({ replay, onDismiss }: { replay: ReplayView; onDismiss(): void }): ReactNode {
  const { id, state, source, target, sent, withheld, replayedLeftOut, pass, fraction, losses = [], error } = replay;
  const disabled = !useCanOperate();
  const connected = useConnected();
  const control = useApiMutation(controlReplay);
  const set = (next: "playing" | "paused" | "stopped") => () =>
    control.mutate({ params: { id }, body: { state: next } });
  const counts = [
    `${formatCount(sent)} sent`,
    withheld && `${formatCount(withheld)} withheld`,
    replayedLeftOut && `${formatCount(replayedLeftOut)} from earlier replays left out`,
    pass > 1 && `pass ${pass}`,
  ];
  return (
    <Group className={classes.replay} gap="sm" wrap="nowrap" role="group" aria-label={`Replay of ${source}`}>
      <Text size="xs" flex={1} c={error || replay.missing ? "red" : undefined}>
        <b>{connected || !isRunning(replay) ? words[state] : "Was replaying"}</b> {source} to {target} ·{" "}
        {counts.filter(Boolean).join(", ")}
        {losses.map((loss) => `. ${loss}`).join("")}
        {error && `. ${error}`}
        {replay.missing && `${error ? "" : "."} ${describeMissing(replay.missing)}`}
      </Text>
      <Progress aria-label="Replay" value={fraction * 100} w="min(160px, 20%)" size="sm" bg="var(--pt-grid)" />
      {isRunning(replay) ? (
        <Group gap={2} wrap="nowrap">
          {state === "paused" ? (
            <IconButton icon={Play} label="Resume replay" disabled={disabled} onClick={set("playing")} />
          ) : (
            <IconButton icon={Pause} label="Pause replay" disabled={disabled} onClick={set("paused")} />
          )}
          <IconButton icon={Square} label="Stop replay" disabled={disabled} onClick={set("stopped")} />
        </Group>
      ) : (
        <IconButton icon={X} label="Dismiss" onClick={onDismiss} />
      )}
    </Group>
  );
}

/** The running replays with their controls, and those that have ended since it was shown. With `only`, that one. */
export function ReplayList({ only }: { only?: string }): ReactNode {
  const { data: replays, isFetchedAfterMount } = useApi(
    listReplays,
    {},
    { refetchInterval: ({ state }) => (state.data?.some(isRunning) ? POLL_MS : false) },
  );
  const [hidden, setHidden] = useState<string[]>();
  if (!hidden && replays && isFetchedAfterMount)
    setHidden(replays.flatMap((old) => (isRunning(old) || only ? [] : old.id)));
  return replays
    ?.filter(({ id }) => hidden && !hidden.includes(id) && id === (only ?? id))
    .map((replay) => (
      <ReplayRow key={replay.id} replay={replay} onDismiss={() => setHidden([...(hidden ?? []), replay.id])} />
    ));
}
