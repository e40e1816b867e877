import { Pin } from "lucide-react";
import { type ReactNode, useCallback, useState } from "react";
import { labelSession, type Session } from "../../../shared/api/sessions.ts";
import type { Range } from "../../../shared/protocol/message.ts";
import { sessionPath } from "../../../shared/protocol/topics.ts";
import { useApiMutation } from "../../data/api.ts";
import { useCanOperate } from "../../data/console.ts";
import { IconButton } from "../../ui/icon-button.tsx";
import { ExportDialog } from "../transfer/export-dialog.tsx";
import { ReplayDialog } from "../transfer/replay-dialog.tsx";
import { DeleteDialog } from "./delete-dialog.tsx";
import { LabelDialog } from "./label-dialog.tsx";

export type OpenDialog = (action: "label" | "export" | "replay" | "delete", session: Session, clip?: Range) => void;

/** The dialog that is open for a session, if any, and what opens one. */
export function useSessionDialogs(): [dialog: ReactNode, open: OpenDialog] {
  const [opened, setOpened] = useState<Parameters<OpenDialog>>();
  const open = useCallback<OpenDialog>((...what) => setOpened(what), []);
  if (!opened) return [null, open];
  const [action, session, clip] = opened;
  const onClose = (): void => setOpened(undefined);
  const offered = { ...clip, session: sessionPath(session) };
  const dialogs = {
    label: <LabelDialog session={session} onClose={onClose} />,
    delete: <DeleteDialog session={session} onClose={onClose} />,
    export: <ExportDialog offered={offered} onClose={onClose} />,
    replay: <ReplayDialog offered={offered} onClose={onClose} />,
  };
  return [dialogs[action], open];
}

export function PinButton({ session }: { session: Session }): ReactNode {
  const label = useApiMutation(labelSession);
  return (
    <IconButton
      icon={Pin}
      label="Pin, to keep it from retention"
      pressed={session.pinned}
      disabled={!useCanOperate()}
      onClick={() => label.mutate({ params: session, body: { pinned: !session.pinned } })}
    />
  );
}
