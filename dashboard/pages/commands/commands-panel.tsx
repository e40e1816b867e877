import { Stack } from "@mantine/core";
import type { ReactNode } from "react";
import { getForms } from "../../../shared/api/config.ts";
import { devicePath } from "../../../shared/protocol/topics.ts";
import { useApi } from "../../data/api.ts";
import { useSession } from "../../data/session-context.ts";
import { PastLock } from "../config/past-lock.tsx";
import { CommandConsole } from "./command-console.tsx";
import { CommandLog } from "./command-log.tsx";
import { canSteer, Steering } from "./steering.tsx";

/** A device's commands beside its twin. */
export function CommandsPanel(): ReactNode {
  const { game, device } = useSession((state) => state.key);
  const commands = useApi(getForms, { params: { game }, query: { device } }).data?.commands ?? [];
  return (
    <Stack gap="xs" key={devicePath({ game, device })}>
      <PastLock past={<CommandLog game={game} device={device} />}>
        {() => (
          <>
            {canSteer(commands) && <Steering game={game} device={device} />}
            <CommandConsole target={{ game, devices: [device] }} reach={1} />
          </>
        )}
      </PastLock>
    </Stack>
  );
}
