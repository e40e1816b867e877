import type { ConfigStatus } from "../../../shared/api/config.ts";
import { type Device, deviceText, searchWords } from "../../../shared/api/devices.ts";
import type { Condition } from "../../data/condition.ts";
import { choiceIn } from "../../ui/address-state.ts";

/** Below this over its last seconds, a game is visibly not smooth. */
const LOW_FPS = 24;
const RECENT_SECONDS = 3;

export interface FleetDevice extends Device {
  condition: Condition;
  config?: ConfigStatus;
}

export function recentFps({ fps }: Device): number | undefined {
  const recent = fps.slice(-RECENT_SECONDS);
  return recent.length > 0 ? recent.reduce((a, b) => a + b) / recent.length : undefined;
}

export const isSlow = (device: FleetDevice): boolean =>
  device.condition === "live" && (recentFps(device) ?? Infinity) < LOW_FPS;

/** A rank for sorting: 0 for a healthy device. Each fault outweighs all that are listed after it. */
export function troubleOf(device: FleetDevice): number {
  const { condition, config, errors, missing } = device;
  const faults = [
    condition === "frozen",
    condition === "stale",
    config?.state === "rejected",
    condition === "dropped",
    errors > 0,
    isSlow(device),
    missing > 0,
  ];
  return faults.reduce((weight, fault) => weight * 2 + Number(fault), 0);
}

const collator = new Intl.Collator("en", { numeric: true });

type Order = (a: FleetDevice, b: FleetDevice) => number;
const byName: Order = (a, b) => collator.compare(a.game, b.game) || collator.compare(a.device, b.device);

export const sorts: Record<string, { label: string; order: Order }> = {
  name: { label: "Sort by name", order: (a, b) => Number(a.presence === "offline") - Number(b.presence === "offline") },
  trouble: {
    label: "Sort by trouble",
    order: (a, b) => troubleOf(b) - troubleOf(a) || b.errors - a.errors || b.missing - a.missing,
  },
  build: { label: "Sort by build", order: (a, b) => collator.compare(b.build ?? "", a.build ?? "") },
};

export const shows: Record<string, { label: string; test: (device: FleetDevice) => boolean }> = {
  all: { label: "All devices", test: () => true },
  trouble: { label: "In trouble", test: (device) => troubleOf(device) > 0 },
  live: { label: "Live", test: (device) => device.presence === "live" },
  stale: { label: "Stale", test: (device) => device.presence === "stale" },
  offline: { label: "Offline", test: (device) => device.presence === "offline" },
};

/** The devices that the address asks for, in its order. Each word of `q` must be in a name, build, platform or tag. */
export function arrange(devices: FleetDevice[], query: URLSearchParams): FleetDevice[] {
  const words = searchWords(query.get("q") ?? "");
  const game = query.get("game");
  const show = shows[choiceIn(query, "show", Object.keys(shows))];
  const sort = sorts[choiceIn(query, "sort", Object.keys(sorts))];
  const isFound = (device: FleetDevice): boolean => words.every((word) => deviceText(device).includes(word));
  return devices
    .filter((device) => (!game || device.game === game) && show?.test(device) && isFound(device))
    .sort((a, b) => sort?.order(a, b) || byName(a, b));
}
