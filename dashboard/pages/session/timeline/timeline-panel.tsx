import { ActionIcon, Button, Group, Kbd, NativeSelect, Popover, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import {
  ChevronsLeft,
  ChevronsRight,
  Keyboard,
  Link2,
  type LucideIcon,
  MoveHorizontal,
  Pause,
  Play,
  Repeat,
  StepBack,
  StepForward,
  X,
  ZoomIn,
  ZoomOut,
} from "lucide-react";
import type { ReactNode } from "react";
import type { TwinKind } from "../../../data/playback/stepping.ts";
import { useSession, useSessionEvery, useSessionStore } from "../../../data/session-context.ts";
import { lengthOf } from "../../../data/span.ts";
import { formatDuration, formatSessionTime } from "../../../ui/format.ts";
import { IconButton } from "../../../ui/icon-button.tsx";
import { Facts } from "../facts.tsx";
import { momentLink } from "../moment-address.ts";
import { LiveButton } from "./live-button.tsx";
import { type Action, keyName, playbackActions } from "./playback-actions.ts";
import classes from "./timeline.module.css";
import { Tracks } from "./tracks.tsx";
import { useShortcuts } from "./use-shortcuts.ts";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16].map((speed) => ({ value: String(speed), label: `${speed}x` }));

function Clock(): ReactNode {
  const { cursorT, endT } = useSessionEvery(50, (state) => state);
  return (
    <span className={classes.clock}>
      <output aria-label="Time" aria-live="off">
        {formatSessionTime(cursorT)}
      </output>{" "}
      / {formatSessionTime(endT, 0)}
    </span>
  );
}

function Range(): ReactNode {
  const selection = useSession((state) => state.selection);
  const select = useSession((state) => state.select);
  if (!selection) return null;
  return (
    <Button
      size="compact-xs"
      variant="light"
      fw={500}
      rightSection={<X size={12} />}
      title="Clear the range"
      onClick={() => select(undefined)}
    >
      Range of {formatDuration(lengthOf(selection))}
    </Button>
  );
}

function Shortcuts({ actions }: { actions: Action[] }): ReactNode {
  const keys = Object.fromEntries(
    actions.map((action) => [
      action.label,
      <Kbd key={action.key} size="xs">
        {keyName(action)}
      </Kbd>,
    ]),
  );
  return (
    <Popover position="top-end" shadow="md" trapFocus returnFocus>
      <Popover.Target>
        <ActionIcon aria-label="Shortcuts" visibleFrom="sm">
          <Keyboard size={16} />
        </ActionIcon>
      </Popover.Target>
      <Popover.Dropdown maw={300}>
        <Facts facts={keys} />
        <Text size="xs" c="dimmed" mt="xs">
          Drag to move the cursor, and with Shift to select a range. The wheel zooms, and with Shift pans.
        </Text>
      </Popover.Dropdown>
    </Popover>
  );
}

async function copyLink(link: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(link);
    notifications.show({ message: "The link to this moment is copied." });
  } catch {
    // A page served over plain HTTP from another computer has no clipboard, so show the link instead.
    notifications.show({
      title: "Copy this link",
      message: link,
      autoClose: false,
      style: { overflowWrap: "anywhere" },
    });
  }
}

function Transport({ stepKind, isCurrent }: TimelineProps): ReactNode {
  const store = useSessionStore();
  const [live, playing] = [useSession((state) => state.live), useSession((state) => state.playing)];
  const [speed, loop] = [useSession((state) => state.speed), useSession((state) => state.loop)];
  const actions = playbackActions(store, stepKind);
  useShortcuts(Object.values(actions));
  const button = (icon: LucideIcon, action: Action, more?: { label?: string; pressed?: boolean }): ReactNode => (
    <IconButton icon={icon} label={action.label} hotkey={keyName(action)} onClick={action.run} {...more} />
  );
  const moving = playing || live;
  return (
    <div className={classes.transport}>
      <Group gap={2}>
        {button(ChevronsLeft, actions.previousEvent)}
        {button(StepBack, actions.back)}
        {button(moving ? Pause : Play, actions.play, { label: moving ? "Pause" : "Play" })}
        {button(StepForward, actions.forward)}
        {button(ChevronsRight, actions.nextEvent)}
        <NativeSelect
          aria-label="Speed"
          ml={4}
          data={SPEEDS}
          value={String(speed)}
          onChange={(event) => store.getState().setSpeed(Number(event.target.value))}
        />
      </Group>
      <Clock />
      <Range />
      <Group gap={2}>
        {button(Repeat, actions.loop, { pressed: loop })}
        {button(ZoomOut, actions.zoomOut)}
        {button(ZoomIn, actions.zoomIn)}
        {button(MoveHorizontal, actions.whole)}
        <IconButton
          icon={Link2}
          label="Copy a link to this moment"
          onClick={() => copyLink(momentLink(store.getState()))}
        />
        <Shortcuts actions={Object.values(actions)} />
      </Group>
      {isCurrent && <LiveButton onClick={actions.live.run} />}
    </div>
  );
}

interface TimelineProps {
  stepKind?: TwinKind;
  /** Whether this is its device's current session, which alone has a live end. */
  isCurrent: boolean;
}

export function TimelinePanel(props: TimelineProps): ReactNode {
  return (
    <section className={classes.timeline} aria-label="Playback">
      <Transport {...props} />
      <Tracks />
    </section>
  );
}
