import type { UseQueryResult } from "@tanstack/react-query";
import { listDevices } from "../../shared/api/devices.ts";
import { useApi } from "./api.ts";
import { type Condition, conditionOf, type Outage } from "./condition.ts";
import { useConsole } from "./console.ts";
import { useSession } from "./session-context.ts";
import { useIsCurrent } from "./use-current.ts";

/** Says which connection is down, if any, so that the devices in a polled answer are not shown as current. */
export function useOutage(devices: UseQueryResult): Outage {
  const upstream = useConsole()?.upstream;
  if (!useIsCurrent(devices)) return "console";
  return upstream?.connected === false ? "upstream" : undefined;
}

/**
 * The condition of the device whose session is on the page, or undefined if that is not its current session. This only
 * reads the cached answer, which the page keeps fresh.
 */
export function useSessionCondition(): Condition | undefined {
  const { game, device, session } = useSession((state) => state.key);
  const devices = useApi(listDevices, { query: { game, device } }, { forget: true, enabled: false });
  const outage = useOutage(devices);
  const current = devices.data?.find((one) => one.session === session);
  return current && conditionOf(current, outage);
}
