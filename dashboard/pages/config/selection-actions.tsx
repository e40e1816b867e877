import { Button, Modal, NativeSelect, Stack } from "@mantine/core";
import { SlidersHorizontal, Terminal } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { DeviceKey } from "../../../shared/protocol/topics.ts";
import { useCanOperate } from "../../data/console.ts";
import { plural } from "../../ui/format.ts";
import { CommandConsole } from "../commands/command-console.tsx";
import { SelectionEditor } from "./selection-editor.tsx";

interface Opened {
  verb: "Configure" | "Command";
  /** The devices selected when the dialog opened. They stay fixed, so that it sends to exactly those that it names. */
  keys: readonly DeviceKey[];
}

function SelectionDialog({ verb, keys, onClose }: Opened & { onClose(): void }): ReactNode {
  const games = [...new Set(keys.map(({ game }) => game))];
  const [game = "", setGame] = useState(games[0]);
  const devices = keys.flatMap((key) => (key.game === game ? key.device : []));
  return (
    <Modal opened size="lg" title={`${verb} ${plural(devices.length, "device")} of ${game}`} onClose={onClose}>
      <Stack gap="sm">
        {games.length > 1 && (
          <NativeSelect
            label="The selection spans several games. Take one at a time:"
            data={games}
            value={game}
            onChange={(event) => setGame(event.currentTarget.value)}
          />
        )}
        {verb === "Configure" ? (
          <SelectionEditor key={game} {...{ game, devices }} />
        ) : (
          <CommandConsole key={game} target={{ game, devices }} reach={devices.length} />
        )}
      </Stack>
    </Modal>
  );
}

/** Buttons that configure or command the devices selected on the fleet wall. */
export function SelectionActions({ devices }: { devices: readonly DeviceKey[] }): ReactNode {
  const [opened, setOpened] = useState<Opened>();
  const disabled = !useCanOperate() || devices.length === 0;
  const button = (verb: Opened["verb"], icon: ReactNode): ReactNode => (
    <Button variant="default" leftSection={icon} disabled={disabled} onClick={() => setOpened({ verb, keys: devices })}>
      {verb}
    </Button>
  );
  return (
    <>
      {button("Configure", <SlidersHorizontal size={14} />)}
      {button("Command", <Terminal size={14} />)}
      {opened && <SelectionDialog {...opened} onClose={() => setOpened(undefined)} />}
    </>
  );
}
