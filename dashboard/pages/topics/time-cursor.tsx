import { Button, Group, Slider } from "@mantine/core";
import { Pause, Play, Radio } from "lucide-react";
import { memo, type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { formatDateTime } from "../../ui/format.ts";
import { IconButton } from "../../ui/icon-button.tsx";
import { TimeInput } from "../../ui/time-input.tsx";
import classes from "./topics.module.css";

const STEP_MS = 500;
const SLIDER_STEPS = 1000;

interface TimeCursorProps {
  /** Unix milliseconds. Without `at`, the page is live. */
  from: number;
  now: number;
  at?: number;
  /** The moment is still loading, so playback waits. */
  busy: boolean;
  /** True while the console answers, so that the newest messages on the page are current. */
  isCurrent: boolean;
  onChange(change: { at?: number }): void;
}

/** Moves the whole page to a moment of the recording, and plays on from there. */
export const TimeCursor = memo(function TimeCursor({
  from,
  now,
  at,
  busy,
  isCurrent,
  onChange,
}: TimeCursorProps): ReactNode {
  const [wantsPlay, setWantsPlay] = useState(false);
  const [dragged, setDragged] = useState<number>();
  const playing = wantsPlay && at !== undefined;
  const move = (time?: number): void =>
    onChange({ at: time !== undefined && time < now ? Math.ceil(time) : undefined });
  const step = useEffectEvent(() => busy || dragged !== undefined || move((at ?? now) + STEP_MS));
  useEffect(() => {
    const timer = playing ? setInterval(step, STEP_MS) : undefined;
    return () => clearInterval(timer);
  }, [playing]);
  if (wantsPlay && at === undefined) setWantsPlay(false);

  const timeAt = (position: number): number => from + ((now - from) * position) / SLIDER_STEPS;
  return (
    <Group className={classes.cursor} gap="4px 12px">
      <IconButton
        icon={playing ? Pause : Play}
        label={playing ? "Pause playback" : "Play from the cursor"}
        disabled={at === undefined}
        onClick={() => setWantsPlay(!playing)}
      />
      <Slider
        flex="1 1 200px"
        size="sm"
        thumbLabel="Playback cursor"
        max={SLIDER_STEPS}
        value={dragged ?? (((at ?? now) - from) / Math.max(1, now - from)) * SLIDER_STEPS}
        label={(position) => formatDateTime(timeAt(position))}
        onChange={setDragged}
        onChangeEnd={(position) => {
          setDragged(undefined);
          move(timeAt(position));
        }}
      />
      <TimeInput aria-label="Moment" value={at} onChange={(time) => time !== undefined && move(time)} />
      <Button
        variant={at === undefined ? "light" : "default"}
        color={isCurrent ? undefined : "gray"}
        leftSection={<Radio size={14} />}
        aria-pressed={at === undefined}
        onClick={() => move()}
      >
        {at !== undefined ? "Go live" : isCurrent ? "Live" : "Last known"}
      </Button>
    </Group>
  );
});
