import type { Manifest } from "../../shared/kinds/manifest.ts";
import type { Reported } from "../../shared/kinds/reported.ts";
import type { Status } from "../../shared/kinds/status.ts";
import { type DeviceKey, devicePath } from "../../shared/protocol/topics.ts";
import { applyStatus } from "../../shared/timeline/presence.ts";
import { type DeviceClock, shiftClock } from "../ingest/device-clock.ts";
import type { Reading } from "../store/store.ts";
import type { Absence } from "./absence.ts";
import { isNoNewer } from "./seqs.ts";

export type StateKind = "status" | "manifest" | "reported";

export interface DeviceState extends DeviceKey, Absence {
  /** Its `devicePath`. */
  path: string;
  clock: DeviceClock;
  status?: Status;
  manifest?: Manifest;
  reported?: Reported;
  /** What features keep about the device for as long as it is known. `Devices.save` stores a change. */
  notes?: Record<string, unknown>;
}

/** The session and `seq` of the value in force of each kind, so that a late or repeated message cannot replace it. */
type Latest = Partial<Record<StateKind, { session: string; seq?: number }>>;

export interface SavedDevice extends Omit<DeviceState, "clock" | "path"> {
  latest?: Latest;
  clock: Omit<DeviceClock, "origins"> & { origins: [string, number][] };
}

export interface Tracked extends DeviceState {
  /** False while its status is from an earlier run of the console, whose start closed every connection. */
  heard: boolean;
  saved?: Pick<DeviceClock, "session" | "lastSeen">;
  latest: Latest;
}

export function savedForm({
  game,
  device,
  clock,
  status,
  manifest,
  reported,
  notes,
  latest,
  paused,
  left,
}: Tracked): SavedDevice {
  return {
    game,
    device,
    status,
    manifest,
    reported,
    notes,
    latest,
    paused,
    left,
    clock: { ...clock, origins: [...clock.origins] },
  };
}

export function restored(saved: SavedDevice, heard: boolean, now: number): Tracked {
  const clock = { ...saved.clock, origins: new Map(saved.clock.origins) };
  // If `lastSeen` is in the future, the host's clock was set back, and how long ago the device was seen is unknown.
  const isAhead = clock.lastSeen > now;
  if (isAhead) shiftClock(clock, now - clock.lastSeen);
  // The last status is cleared from `latest`, so that the next one counts as a change even if it is only a heartbeat.
  const latest = { ...saved.latest, status: undefined };
  return { ...saved, path: devicePath(saved), clock, heard: heard && !isAhead, latest };
}

/** Returns the kind whose value changed. */
export function updateState(device: Tracked, { key: { session }, placed }: Reading): StateKind | undefined {
  if (placed.kind !== "status" && placed.kind !== "manifest" && placed.kind !== "reported") return undefined;
  const { kind, seq } = placed;
  const latest = device.latest[kind];
  const current = device.clock.session;
  if (isNoNewer({ session, seq }, latest)) return undefined;
  // A will is fixed at the login, so it names an earlier session if its connection has since begun another.
  const ofThisConnection = kind === "status" && placed.value.conn && placed.value.conn === device.status?.conn;
  // Otherwise an earlier session's backlog or will says nothing about the current one.
  if (session !== current && !ofThisConnection && (kind === "status" || latest?.session === current)) return undefined;

  if (placed.kind === "status") {
    const before = device.status;
    device.status = applyStatus(before, placed.value);
    if (device.status === before) return undefined;
    if (session !== current) return kind;
    device.latest.status = { session, seq: seq ?? (latest?.session === session ? latest.seq : undefined) };
    const isHeartbeat = latest?.session === session && JSON.stringify(before) === JSON.stringify(device.status);
    return isHeartbeat ? undefined : kind;
  }
  if (placed.kind === "manifest") device.manifest = placed.value;
  else device.reported = placed.value;
  device.latest[kind] = { session, seq };
  return kind;
}
