import { Alert, Button, Group } from "@mantine/core";
import type { ReactNode } from "react";
import { useSession } from "../../data/session-context.ts";

/** Stands in place of the controls that send, while the cursor is in the past. */
export function PastLock(): ReactNode {
  const goLive = useSession((state) => state.goLive);
  return (
    <Alert color="gray" p="xs" role="note">
      <Group justify="space-between" gap="xs" fz="xs">
        You are looking at the past, so nothing can be sent from here.
        <Button variant="default" onClick={goLive}>
          Go live to send
        </Button>
      </Group>
    </Alert>
  );
}
