import { Alert, Button, Group } from "@mantine/core";
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { getResolved, type Resolved } from "../../../shared/api/config.ts";
import { useApi } from "../../data/api.ts";
import { useSession } from "../../data/session-context.ts";
import { deviceAddress } from "../../ui/addresses.ts";
import { Answer } from "../../ui/answer.tsx";
import { STATES_REFETCH_MS } from "./config-state.tsx";

interface PastLockProps {
  /** What is shown instead while the cursor is in the past. */
  past: ReactNode;
  children: (resolved: Resolved) => ReactNode;
}

/** Shows controls that send to a device, but only at the live end of its current session. */
export function PastLock({ past, children }: PastLockProps): ReactNode {
  const { game, device, session } = useSession((state) => state.key);
  const live = useSession((state) => state.live);
  const goLive = useSession((state) => state.goLive);
  const [, navigate] = useLocation();
  const query = useApi(getResolved, { params: { game, device } }, { refetchInterval: STATES_REFETCH_MS });
  return (
    <Answer query={query}>
      {(resolved) => {
        const isCurrent = resolved.session === session;
        if (live && isCurrent) return children(resolved);
        return (
          <>
            <Alert color="gray" p="xs" role="note">
              <Group justify="space-between" gap="xs" fz="xs">
                You are looking at the past, so nothing can be sent from here.
                {resolved.session && (
                  <Button variant="default" onClick={isCurrent ? goLive : () => navigate(deviceAddress(resolved))}>
                    Return to the present
                  </Button>
                )}
              </Group>
            </Alert>
            {past}
          </>
        );
      }}
    </Answer>
  );
}
