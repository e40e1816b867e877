import { Stack } from "@mantine/core";
import type { ReactNode } from "react";
import { getForms } from "../../../shared/api/config.ts";
import { devicePath } from "../../../shared/protocol/topics.ts";
import { useApi } from "../../data/api.ts";
import { useSession } from "../../data/session-context.ts";
import { PastLock, useIsLive } from "../config/past-lock.tsx";
import { CommandConsole } from "./command-console.tsx";
import { CommandLog } from "./command-log.tsx";
import { canSteer, Steering } from "./steering.tsx";

/** A device's commands beside its twin. While the cursor is in the past, no control that sends is there at all. */
export function CommandsPanel(): ReactNode {
  const { game, device } = useSession((state) => state.key);
  const live = useIsLive();
  const commands = useApi(getForms, { params: { game }, query: { device } }).data?.commands ?? [];
  return (
    <Stack gap="xs" key={devicePath({ game, device })}>
      {live ? (
        <>
          {canSteer(commands) && <Steering game={game} device={device} />}
          <CommandConsole target={{ game, devices: [device] }} reach={1} />
        </>
      ) : (
        <>
          <PastLock />
          <CommandLog game={game} device={device} />
        </>
      )}
    </Stack>
  );
}
