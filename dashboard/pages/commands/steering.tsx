import { Group, Switch } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { ArrowDown, ArrowLeft, ArrowRight, ArrowUp } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { sendCommand } from "../../../shared/api/commands.ts";
import type { CommandForm } from "../../../shared/api/config.ts";
import { choicesOf, schemaAt } from "../../../shared/config/schema.ts";
import type { DeviceKey } from "../../../shared/protocol/topics.ts";
import { api, showError } from "../../data/api.ts";
import { useCanOperate } from "../../data/console.ts";
import { IconButton } from "../../ui/icon-button.tsx";

/** A move that arrives later than this would surprise whoever is steering. */
const MOVE_TTL_MS = 2000;
const MAX_WAITING_MOVES = 8;
const CAPTURE = { capture: true };

const ARROWS = [
  { key: "ArrowLeft", direction: "left", icon: ArrowLeft },
  { key: "ArrowUp", direction: "up", icon: ArrowUp },
  { key: "ArrowDown", direction: "down", icon: ArrowDown },
  { key: "ArrowRight", direction: "right", icon: ArrowRight },
];

const USES_ARROWS = "input:not([type=checkbox]), textarea, select, form [role=slider], [role=dialog] *";

export function canSteer(commands: readonly CommandForm[]): boolean {
  const direction = schemaAt(commands.find(({ name }) => name === "move")?.args, ["direction"]);
  return ARROWS.every((arrow) => direction && choicesOf(direction)?.includes(arrow.direction));
}

/** Sends `move` commands. It is mounted only while live, so the keys are off again after a look at the past. */
export function Steering({ game, device }: DeviceKey): ReactNode {
  const [keysOn, setKeysOn] = useState(false);
  const disabled = !useCanOperate();
  const queue = useRef({ last: Promise.resolve<unknown>(undefined), waiting: 0 }).current;

  /** One request at a time, since parallel ones may overtake each other. */
  function move(direction: string): void {
    if (queue.waiting >= MAX_WAITING_MOVES) return;
    queue.waiting++;
    const body = { name: "move", args: { direction }, ttlMs: MOVE_TTL_MS };
    const send = () => api(sendCommand, { params: { game, device }, body }).catch(showError);
    queue.last = queue.last.then(send).finally(() => queue.waiting--);
  }

  useWindowEvent(
    "keydown",
    (event) => {
      const arrow = ARROWS.find(({ key }) => key === event.key);
      const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
      if (!keysOn || !arrow || modified || (event.target instanceof Element && event.target.matches(USES_ARROWS)))
        return;
      // The key is captured, so that the timeline and the tabs do not act on it too.
      event.preventDefault();
      event.stopPropagation();
      if (!event.repeat) move(arrow.direction);
    },
    CAPTURE,
  );

  return (
    <Group justify="space-between" gap="xs">
      <Switch
        label="Steer with the arrow keys"
        checked={keysOn}
        disabled={disabled}
        onChange={(event) => setKeysOn(event.currentTarget.checked)}
      />
      <Group gap={2}>
        {ARROWS.map(({ direction, icon }) => (
          <IconButton
            key={direction}
            icon={icon}
            label={`Move ${direction}`}
            disabled={disabled}
            onClick={() => move(direction)}
          />
        ))}
      </Group>
    </Group>
  );
}
