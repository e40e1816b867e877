import { Anchor, Badge, Button, Chip, Group, Stack, Text } from "@mantine/core";
import { MonitorSmartphone } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { ConfigStatus } from "../../../shared/api/config.ts";
import { useConnected } from "../../data/connection-context.ts";
import { configAddress } from "../../ui/addresses.ts";
import { Empty } from "../../ui/empty.tsx";
import { formatCount, plural } from "../../ui/format.ts";
import { useRowsInTurn } from "../../ui/use-later.ts";
import classes from "./config.module.css";
import { ConfigStateBadge, stateLooks } from "./config-state.tsx";

const PAGE = 50;
const TROUBLE_FIRST = ["rejected", "pending", "offline", "applied", "unmanaged"] as const;
const byName = new Intl.Collator("en", { numeric: true });

function DeviceRow({ status }: { status: ConfigStatus }): ReactNode {
  const connected = useConnected();
  const { game, device, build, tags, state, reason, online, inRollout } = status;
  return (
    <li>
      <Group gap="xs" wrap="nowrap">
        <Anchor component={Link} href={configAddress(game, { device })} size="sm" truncate>
          {device}
        </Anchor>
        <Text size="xs" c="dimmed" flex={1} truncate>
          {[build, ...tags, connected && !online && state !== "offline" && "offline"].filter(Boolean).join(" · ")}
        </Text>
        {inRollout && <Badge size="sm">In rollout</Badge>}
        <ConfigStateBadge state={status} />
      </Group>
      {reason && (
        <Text size="xs" c={state === "rejected" ? "red" : "dimmed"} className={classes.wrap}>
          {reason}
        </Text>
      )}
    </li>
  );
}

function DeviceList({ devices }: { devices: ConfigStatus[] }): ReactNode {
  return (
    <ul className={classes.rows} aria-label="Devices">
      {useRowsInTurn(devices).map((status) => (
        <DeviceRow key={status.device} status={status} />
      ))}
    </ul>
  );
}

/** Each device's config state, those in trouble first. `away` counts the devices that are not listed. */
export function DeviceStates({ devices, away = 0 }: { devices: ConfigStatus[]; away?: number }): ReactNode {
  const [only, setOnly] = useState<string>();
  const [limit, setLimit] = useState(PAGE);
  const connected = useConnected();
  if (devices.length + away === 0) {
    return (
      <Empty icon={MonitorSmartphone} title="No device is under this layer yet">
        You can set it now. A device gets its config when it first connects.
      </Empty>
    );
  }
  const groups = TROUBLE_FIRST.map((state) => ({ state, members: devices.filter((one) => one.state === state) }));
  const shown = groups
    .filter(({ state }) => !only || only === state)
    .flatMap(({ members }) => members.sort((a, b) => byName.compare(a.device, b.device)));
  return (
    <Stack gap={6}>
      <Group gap={6} role="group" aria-label="Devices by state">
        {groups
          .filter(({ state, members }) => (connected && members.length > 0) || only === state)
          .map(({ state, members }) => (
            <Chip key={state} size="xs" checked={only === state} onChange={(on) => setOnly(on ? state : undefined)}>
              {stateLooks[state].label}: {formatCount(members.length)}
            </Chip>
          ))}
      </Group>
      <DeviceList devices={shown.slice(0, limit)} />
      {shown.length > limit && (
        <Button variant="default" onClick={() => setLimit(limit * 2)}>
          Show more of {formatCount(shown.length)}
        </Button>
      )}
      {away > 0 && (
        <Text size="xs" c="dimmed">
          Not listed: {plural(away, "device")} that left long ago. Each gets its config when it connects.
        </Text>
      )}
    </Stack>
  );
}
