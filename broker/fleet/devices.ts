import { EventEmitter } from "node:events";
import type { Manifest } from "../../shared/protocol/kinds/manifest.ts";
import type { Reported } from "../../shared/protocol/kinds/reported.ts";
import type { Status } from "../../shared/protocol/kinds/status.ts";
import { type DeviceKey, devicePath } from "../../shared/protocol/topics.ts";
import { applyStatus, type Presence, presenceOf } from "../../shared/timeline/presence.ts";
import type { Recorded } from "../ingest/recorder.ts";
import type { DeviceClock } from "../ingest/stamper.ts";
import type { Reading, Table } from "../store/store.ts";

/** How far `lastSeen` may fall behind on disk. */
const SAVE_PERIOD_MS = 60_000;

type StateKind = "status" | "manifest" | "reported";

export interface DeviceState extends DeviceKey {
  clock: DeviceClock;
  status?: Status;
  manifest?: Manifest;
  reported?: Reported;
}

export const tagsOf = (device: DeviceState | undefined): string[] => device?.status?.tags ?? [];

/** Where the value in force of each kind stands, so that a late or repeated message cannot replace it. */
type Latest = Partial<Record<StateKind, { session: string; seq?: number }>>;

interface SavedDevice extends Omit<DeviceState, "clock"> {
  latest?: Latest;
  clock: Omit<DeviceClock, "origins"> & { origins: [string, number][] };
}

interface Tracked extends DeviceState {
  /** False while its status is from an earlier run of the console, whose start closed every connection. */
  heard: boolean;
  saved?: DeviceClock;
  latest: Latest;
}

interface DeviceEvents {
  /**
   * A device appeared, changed session, or sent a status, manifest or report that counts. It is emitted from
   * the recorder's listener, whose rules hold.
   */
  change: [device: DeviceState, cause: StateKind | "session"];
}

/** Every known device, with its presence and its latest status, manifest and report. */
export class Devices extends EventEmitter<DeviceEvents> {
  readonly #byPath = new Map<string, Tracked>();
  readonly #table: Table<SavedDevice>;
  readonly #clocks: Map<string, DeviceClock>;

  private constructor(table: Table<SavedDevice>, clocks: Map<string, DeviceClock>) {
    super();
    this.#table = table;
    this.#clocks = clocks;
  }

  /** Also restores `clocks`, the live stamper's. Devices on an upstream broker stay connected through a restart. */
  static async load(table: Table<SavedDevice>, clocks: Map<string, DeviceClock>, upstream: boolean): Promise<Devices> {
    const devices = new Devices(table, clocks);
    for (const [path, saved] of await table.list()) {
      const clock = { ...saved.clock, origins: new Map(saved.clock.origins) };
      clocks.set(path, clock);
      // The first status of this run is news, even as a heartbeat.
      const latest = { ...saved.latest, status: undefined };
      devices.#byPath.set(path, { ...saved, clock, heard: upstream || !saved.status, latest });
    }
    return devices;
  }

  get(key: DeviceKey): DeviceState | undefined {
    return this.#byPath.get(devicePath(key));
  }

  list(game?: string): DeviceState[] {
    return [...this.#byPath.values()].filter((device) => game === undefined || device.game === game);
  }

  presence(key: DeviceKey): Presence {
    const device = this.#byPath.get(devicePath(key));
    return device?.heard ? presenceOf(device.status, Date.now() - device.clock.lastSeen) : "offline";
  }

  forget(key: DeviceKey): void {
    this.#byPath.delete(devicePath(key));
    this.#clocks.delete(devicePath(key));
    this.#table.delete(devicePath(key));
  }

  /** For the recorder. */
  take({ reading }: Recorded): void {
    if (!reading) return;
    const device = this.#byPath.get(devicePath(reading.key)) ?? this.#add(reading.key);
    const { clock } = device;
    device.heard = true;

    const newSession = device.saved?.session !== clock.session;
    const cause = updateState(device, reading) ?? (newSession ? "session" : undefined);
    if (cause || clock.lastSeen - (device.saved?.lastSeen ?? 0) > SAVE_PERIOD_MS) this.#save(device);
    if (cause) this.emit("change", device, cause);
  }

  saveAll(): void {
    for (const device of this.#byPath.values()) if (device.saved) this.#save(device);
  }

  #add({ game, device }: DeviceKey): Tracked {
    const path = devicePath({ game, device });
    // The stamper has just given the device its clock.
    const tracked = { game, device, clock: this.#clocks.get(path) as DeviceClock, heard: true, latest: {} };
    this.#byPath.set(path, tracked);
    return tracked;
  }

  #save(tracked: Tracked): void {
    const { game, device, clock, status, manifest, reported, latest } = tracked;
    tracked.saved = { ...clock };
    const saved = {
      game,
      device,
      status,
      manifest,
      reported,
      latest,
      clock: { ...clock, origins: [...clock.origins] },
    };
    this.#table.put(devicePath(tracked), saved);
  }
}

/** Returns the kind whose value changed. */
function updateState(device: Tracked, { key: { session }, placed }: Reading): StateKind | undefined {
  if (placed.kind !== "status" && placed.kind !== "manifest" && placed.kind !== "reported") return undefined;
  const { kind, seq } = placed;
  const latest = device.latest[kind];
  const current = device.clock.session;
  if (latest?.session === session && seq !== undefined && latest.seq !== undefined && seq <= latest.seq)
    return undefined;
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
