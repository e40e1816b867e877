import { Button, Group, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import type { ReactNode } from "react";
import { clearRetained, type EncodedPublish, publishMessage, readRetained } from "../../../shared/api/topics.ts";
import { describeError, useApiMutation } from "../../data/api.ts";
import { useCanOperate } from "../../data/console.ts";
import { REFRESH_MS, useRead } from "./use-read.ts";

function UndoOffer({ cleared, onDone }: { cleared: EncodedPublish; onDone(): void }): ReactNode {
  const undo = useApiMutation(publishMessage, { onSuccess: onDone, onError: () => {} });
  return (
    <>
      <Group wrap="nowrap" justify="space-between">
        <Text size="xs" truncate>
          {cleared.topic}
        </Text>
        <Button
          size="compact-xs"
          flex="none"
          loading={undo.isPending}
          onClick={() => undo.mutate({ body: { ...cleared, unlessRetained: true } })}
        >
          Undo
        </Button>
      </Group>
      {undo.error && (
        <Text size="xs" c="var(--pt-bad)" mt={4}>
          Not undone. {describeError(undo.error)}
        </Text>
      )}
    </>
  );
}

/** Offers to undo. The notification stays, even on other pages, until the undo has worked or it is closed. */
function offerUndo(cleared: EncodedPublish): void {
  const id = notifications.show({
    title: "Cleared the retained message",
    autoClose: false,
    closeButtonProps: { "aria-label": "Close" },
    message: <UndoOffer cleared={cleared} onDone={() => notifications.hide(id)} />,
  });
}

/** The button that clears a topic's retained message. It shows only while there is one. */
export function RetainedButton({ topic }: { topic: string }): ReactNode {
  const { data } = useRead(readRetained, { body: { topic } }, REFRESH_MS);
  const clear = useApiMutation(clearRetained, { onSuccess: offerUndo });
  const disabled = !useCanOperate();
  if (!data?.retained) return null;
  return (
    <Button
      size="compact-xs"
      variant="default"
      disabled={disabled}
      loading={clear.isPending}
      onClick={() => clear.mutate({ body: { topic } })}
    >
      Clear retained
    </Button>
  );
}
