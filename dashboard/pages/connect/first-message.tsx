import { Anchor, Group, Text } from "@mantine/core";
import { CircleAlert, CircleCheck, CircleDashed } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Link } from "wouter";
import { listProblems } from "../../../shared/api/problems.ts";
import { type DeviceKey, devicePath, feedTopic, upTopic } from "../../../shared/protocol/topics.ts";
import { useApi } from "../../data/api.ts";
import { useConnection } from "../../data/connection-context.ts";
import { deviceAddress } from "../../ui/addresses.ts";
import { Status } from "../../ui/status.tsx";

/**
 * Says when a device's first message arrives or, until then, what went wrong. Give it a React `key` for each device.
 */
export function FirstMessage({ game, device }: DeviceKey): ReactNode {
  const connection = useConnection();
  const [kind, setKind] = useState<string>();
  const [since] = useState(Date.now);
  useEffect(() => {
    if (kind) return;
    return connection.subscribe(feedTopic({ game, device }, "+"), (topic) =>
      setKind((first) => first ?? topic.split("/").at(-1)),
    );
  }, [connection, game, device, kind]);
  // A refused client may never have given its name, so any new problem can be the cause.
  const problem = useApi(listProblems).data?.find(({ lastSeen }) => lastSeen >= since);

  if (kind) {
    return (
      <Group role="status" gap="xs">
        <Status icon={CircleCheck} tone="good">
          {devicePath({ game, device })} sent its first {kind}.
        </Status>
        <Anchor component={Link} href={deviceAddress({ game, device })} size="sm">
          Open its twin
        </Anchor>
      </Group>
    );
  }
  return (
    <div role="status">
      <Status icon={CircleDashed} tone="dimmed" title={upTopic({ game, device }, "+")}>
        Waiting for {devicePath({ game, device })}
      </Status>
      {problem && (
        <Text size="xs" mt={4} style={{ overflowWrap: "anywhere" }}>
          <Status icon={CircleAlert} tone="warn">
            Latest problem
          </Status>{" "}
          {problem.source}: {problem.message}
        </Text>
      )}
    </div>
  );
}
