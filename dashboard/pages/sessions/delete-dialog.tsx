import { Button, Group, Modal, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { deleteSession, type Session } from "../../../shared/api/sessions.ts";
import { sessionPath } from "../../../shared/protocol/topics.ts";
import { useApiMutation } from "../../data/api.ts";
import { plural } from "../../ui/format.ts";

export function DeleteDialog({ session, onClose }: { session: Session; onClose(): void }): ReactNode {
  const remove = useApiMutation(deleteSession, { onSuccess: onClose });
  return (
    <Modal opened onClose={onClose} title="Delete this session?">
      <Stack gap="sm">
        <Text size="sm" style={{ overflowWrap: "anywhere" }}>
          <b>{session.name || sessionPath(session)}</b> and its {plural(session.messages, "message")} will be gone for
          good.
        </Text>
        <Group justify="end" gap="xs">
          <Button data-autofocus variant="default" onClick={onClose}>
            Keep
          </Button>
          <Button color="red.9" loading={remove.isPending} onClick={() => remove.mutate({ params: session })}>
            Delete
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
