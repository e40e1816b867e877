import type { Device } from "../../shared/api/devices.ts";

/** What a page may say of a device now. */
export type Condition = "live" | "frozen" | "hidden" | "paused" | "stale" | "dropped" | "offline" | "unknown";

/** Which connection between the page and the devices is down, if any. */
export type Outage = "console" | "upstream" | undefined;

export function conditionOf({ presence, activity, left }: Device, outage: Outage): Condition {
  if (outage === "console") return "unknown";
  if (presence === "offline") return left === "dropped" ? "dropped" : "offline";
  // A phone also stops a hidden tab's heartbeat, so a hidden device does not count as stale.
  if (activity === "hidden" || (activity === "paused" && presence === "live")) return activity;
  const silence = presence === "stale" ? "stale" : activity === "frozen" ? "frozen" : undefined;
  return silence ? (outage ? "unknown" : silence) : "live";
}
