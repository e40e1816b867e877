import { Check, CircleDashed, CircleX, Clock, CloudOff } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { type ConfigStatus, listConfigStates } from "../../../shared/api/config.ts";
import { devicePath } from "../../../shared/protocol/topics.ts";
import { useApi } from "../../data/api.ts";
import { useConnected } from "../../data/connection-context.ts";
import { ConditionStatus } from "../../ui/presence.tsx";
import { Status } from "../../ui/status.tsx";

/** The states are polled, because a device goes stale without any message that could announce it. */
export const STATES_REFETCH_MS = 10_000;

export const stateLooks = {
  applied: { icon: Check, tone: "good", label: "Applied" },
  pending: { icon: Clock, tone: "warn", label: "Pending" },
  rejected: { icon: CircleX, tone: "bad", label: "Rejected" },
  offline: { icon: CloudOff, tone: "dimmed", label: "Offline" },
  unmanaged: { icon: CircleDashed, tone: "dimmed", label: "No config" },
} as const;

/** Whether each device runs its desired config, by `game/device`. A device that has long been offline has no entry. */
export function useConfigStates(): Map<string, ConfigStatus> {
  const devices = useApi(listConfigStates, { query: { brief: true } }, { refetchInterval: STATES_REFETCH_MS }).data
    ?.devices;
  return useMemo(() => new Map(devices?.map((status) => [devicePath(status), status])), [devices]);
}

export function ConfigStateBadge({ state }: { state?: Pick<ConfigStatus, "state" | "reason"> }): ReactNode {
  const connected = useConnected();
  if (!state) return null;
  if (!connected) return <ConditionStatus condition="unknown" />;
  const { icon, tone, label } = stateLooks[state.state];
  return (
    <Status icon={icon} tone={tone} title={`Config: ${state.reason ?? label.toLowerCase()}`}>
      {label}
    </Status>
  );
}
