import { Button, Group } from "@mantine/core";
import { Download, NotebookPen, RadioTower } from "lucide-react";
import type { ReactNode } from "react";
import { useCanOperate } from "../../data/console.ts";
import { useSession, useSessionStore } from "../../data/session-context.ts";
import { IconButton } from "../../ui/icon-button.tsx";
import { PinButton, useSessionDialogs } from "../sessions/session-dialogs.tsx";

/** What can be done with the open session, or with the clip that is selected on its timeline. */
export function SessionActions(): ReactNode {
  const store = useSessionStore();
  const hasClip = useSession((state) => state.selection !== undefined);
  const session = useSession((state) => state.detail);
  const disabled = !useCanOperate();
  const [dialog, open] = useSessionDialogs();
  function openForClip(action: "export" | "replay"): void {
    const { selection } = store.getState();
    // A selection includes its end and a clip does not, so add a millisecond.
    open(action, session, selection && { from: Math.floor(selection.from), to: Math.floor(selection.to) + 1 });
  }
  return (
    <Group gap={4}>
      <IconButton icon={NotebookPen} label="Name and note" disabled={disabled} onClick={() => open("label", session)} />
      <PinButton session={session} />
      <IconButton
        icon={RadioTower}
        label="Replay onto a broker"
        disabled={disabled}
        onClick={() => openForClip("replay")}
      />
      <Button variant="default" leftSection={<Download size={14} />} onClick={() => openForClip("export")}>
        {hasClip ? "Export clip" : "Export"}
      </Button>
      {dialog}
    </Group>
  );
}
