import { Button, Group, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import type { ReactNode } from "react";
import { clearRetained, type EncodedPublish, publishMessage, readRetained } from "../../../shared/api/topics.ts";
import { api, showError, useApiMutation } from "../../data/api.ts";
import { useCanOperate } from "../../data/console.ts";
import { REFRESH_MS, useRead } from "./use-read.ts";

/** The offer stays until it is closed, and outlasts the page. */
function offerUndo(cleared: EncodedPublish): void {
  function undo(): void {
    notifications.hide(id);
    api(publishMessage, { body: { ...cleared, unlessRetained: true } }).catch(showError);
  }
  const id = notifications.show({
    title: "Cleared the retained message",
    autoClose: false,
    closeButtonProps: { "aria-label": "Close" },
    message: (
      <Group wrap="nowrap" justify="space-between">
        <Text size="xs" truncate>
          {cleared.topic}
        </Text>
        <Button size="compact-xs" flex="none" onClick={undo}>
          Undo
        </Button>
      </Group>
    ),
  });
}

/** Is there only while the topic has a retained message. */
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
