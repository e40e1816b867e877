import { EventEmitter } from "node:events";
import { type DeviceKey, devicePath } from "../../shared/protocol/topics.ts";
import { type Presence, presenceOf } from "../../shared/timeline/presence.ts";
import type { Clock } from "../clock.ts";
import { Departures, KEPT_AWAY } from "../departures.ts";
import type { DeviceClock } from "../ingest/device-clock.ts";
import type { Recorded, Recorder } from "../ingest/recorder.ts";
import type { DeviceQuery, Reading, Store, Table } from "../store/store.ts";
import { absenceAfter } from "./absence.ts";
import {
  type DeviceState,
  restored,
  type SavedDevice,
  type StateKind,
  savedForm,
  type Tracked,
  updateState,
} from "./device-state.ts";

export type { DeviceState };

/** How far `lastSeen` may fall behind on disk. */
const SAVE_PERIOD_MS = 60_000;
/** Of the devices that may still be connected to an upstream broker. The others return with their next message. */
const MOST_LOADED_ONLINE = 20_000;
const PAGE_DEVICES = 250;

/** A path that is built anew has to be hashed anew, which is most of the time of a walk through a large fleet. */
const pathOf = (key: DeviceKey | DeviceState): string => ("heard" in key ? (key as Tracked).path : devicePath(key));

export const tagsOf = (device: DeviceState | undefined): string[] => device?.status?.tags ?? [];

interface DeviceEvents {
  /**
   * A device appeared, changed session, or sent a status, manifest or report that counts. It is emitted from
   * the recorder's listener, whose rules hold.
   */
  change: [device: DeviceState, cause: StateKind | "session"];
  /** A device that was known already has said online, or begun a session. The same rules hold. */
  returned: [device: DeviceState];
  /** A device has been read from disk, and has taken no message since. */
  restored: [device: DeviceState];
  /** A device has been taken off the fleet, with its notes. */
  forgotten: [device: DeviceState];
  /** A device is no longer in memory. */
  dropped: [device: DeviceState];
}

/**
 * Every known device, with its presence and its latest status, manifest and report. Memory holds those that are live
 * and the last that left. The others are on disk, and come back as new objects.
 */
export class Devices extends EventEmitter<DeviceEvents> {
  readonly #byPath = new Map<string, Tracked>();
  /** The pages that readers of `all` have in hand. */
  readonly #inHand = new Set<Map<string, Tracked>>();
  /** Looked for on disk in vain. */
  readonly #unknown = new Set<string>();
  readonly #unsaved = new Set<Tracked>();
  readonly #games = new Set<string>();
  #allInMemory = false;
  #startedAt: number;
  readonly #clock: Clock;
  readonly #store: Store;
  readonly #table: Table<SavedDevice>;
  readonly #clocks: Map<string, DeviceClock>;
  readonly #upstream: boolean;
  readonly #departures = new Departures(this.#byPath, {
    awaySince: (device) => (this.#presenceOf(device) === "live" ? undefined : device.clock.lastSeen),
    drop: (device) => {
      if (device.saved && device.saved.lastSeen !== device.clock.lastSeen) this.#unsaved.add(device);
      if (this.#unsaved.delete(device)) this.#write(device);
      this.#allInMemory = false;
      this.#drop(device);
    },
  });

  private constructor(store: Store, { stamper, clock }: Recorder, upstream: boolean) {
    super();
    this.#store = store;
    this.#table = store.table("devices");
    this.#clocks = stamper.clocks;
    this.#clock = clock;
    this.#startedAt = clock.now();
    clock.onJump((byMs) => {
      this.#startedAt += byMs;
      for (const device of this.#byPath.values()) this.#saveWithCommit(device);
    });
    this.#upstream = upstream;
  }

  /** Also keeps the clocks of the recorder's stamper. Devices on an upstream broker stay connected through a restart. */
  static async load(store: Store, recorder: Recorder, upstream: boolean): Promise<Devices> {
    const devices = new Devices(store, recorder, upstream);
    const counts = await store.deviceCounts();
    for (const game of counts.keys()) devices.#games.add(game);
    await devices.#recallFirst({}, KEPT_AWAY);
    if (upstream) await devices.#recallFirst({ saidOnline: true }, MOST_LOADED_ONLINE);
    devices.#allInMemory = devices.#byPath.size === [...counts.values()].reduce((sum, count) => sum + count, 0);
    return devices;
  }

  /** Finds any device. For one that is not in memory it waits for the disk, so a loop over many uses `all`. */
  get(key: DeviceKey): DeviceState | undefined {
    return this.#find(pathOf(key));
  }

  /** Those in memory: every live device, and the last that left. */
  list(game?: string): DeviceState[] {
    return [...this.#byPath.values()].filter((device) => game === undefined || device.game === game);
  }

  /** How many `list` has. */
  get inMemory(): number {
    return this.#byPath.size;
  }

  /** Every known device, in pages by path. While a page is in hand, `get` and `presence` of its devices cost nothing. */
  async *all(game?: string): AsyncIterable<DeviceState[]> {
    for await (const saved of this.#table.pages({ prefix: game === undefined ? "" : `${game}/` })) {
      const page = new Map(saved.map(([path, device]) => [path, this.#byPath.get(path) ?? this.#restore(device)]));
      this.#inHand.add(page);
      try {
        yield [...page.values()];
      } finally {
        this.#inHand.delete(page);
      }
    }
  }

  /** Those of the paths that are known, without blocking and without keeping them. */
  async read(paths: readonly string[]): Promise<DeviceState[]> {
    const found = paths.map(async (path) => {
      const saved = this.#byPath.has(path) ? undefined : await this.#table.get(path);
      return this.#byPath.get(path) ?? (saved ? this.#restore(saved) : []);
    });
    return (await Promise.all(found)).flat();
  }

  /** One device for each combination of game, build, tags and manifest, with how many there are like it. */
  async cohorts(game?: string): Promise<{ game: string; count: number; sample: DeviceState }[]> {
    const cohorts = await this.#store.cohorts(game);
    const counts = new Map(cohorts.map(({ sample, count }) => [sample, count]));
    const paths = [...counts.keys()];
    const samples: DeviceState[] = [];
    for (let at = 0; at < paths.length; at += PAGE_DEVICES)
      samples.push(...(await this.read(paths.slice(at, at + PAGE_DEVICES))));
    return samples.map((sample) => ({ game: sample.game, count: counts.get(devicePath(sample)) ?? 0, sample }));
  }

  /** Those that have devices. */
  games(): string[] {
    return [...this.#games].sort();
  }

  /** Never waits for the disk if it is given a device. */
  presence(key: DeviceKey): Presence {
    const path = pathOf(key);
    const device = this.#byPath.get(path) ?? ("heard" in key ? (key as Tracked) : this.#find(path));
    return device ? this.#presenceOf(device) : "offline";
  }

  /** Never waits for the disk. */
  isLive(key: DeviceKey): boolean {
    const device = this.#byPath.get(pathOf(key));
    return device !== undefined && this.#presenceOf(device) === "live";
  }

  /** The paths of the sessions that live devices are in. */
  runningSessions(game?: string): string[] {
    return this.list(game).flatMap((one) => (this.isLive(one) ? `${one.path}/${one.clock.session}` : []));
  }

  /** Stores a change of its `notes`. */
  save(device: DeviceState): void {
    const tracked = this.#byPath.get(devicePath(device)) ?? (device as Tracked);
    tracked.notes = device.notes;
    this.#write(tracked);
  }

  forget(device: DeviceState): void {
    this.#unsaved.delete(device as Tracked);
    this.#drop(device);
    this.#table.delete(devicePath(device));
    this.emit("forgotten", device);
    void this.#store.deviceCounts().then((counts) => {
      if (!counts.has(device.game) && this.list(device.game).length === 0) this.#games.delete(device.game);
    });
  }

  /** Brings the devices into memory, in one read. The recorder calls it before it stamps their messages. */
  recall(paths: Iterable<string>): void {
    if (this.#allInMemory) return;
    const absent = [...new Set(paths)].filter((path) => !this.#byPath.has(path) && !this.#unknown.has(path));
    if (absent.length === 0) return;
    if (this.#unknown.size > KEPT_AWAY) this.#unknown.clear();
    for (const [i, saved] of this.#table.getNow(absent).entries()) {
      if (saved) this.#keep(this.#restore(saved));
      else this.#unknown.add(absent[i] ?? "");
    }
  }

  /** For the recorder. */
  take(recorded: Recorded): void {
    const { reading } = recorded;
    if (!reading) return;
    const known = this.#byPath.get(reading.path);
    const device = known ?? this.#add(reading);
    const { clock } = device;
    device.heard = true;

    const newSession = device.saved?.session !== clock.session;
    const updated = updateState(device, reading);
    const cause = updated ?? (newSession ? "session" : undefined);
    const { paused, left } = absenceAfter(device, recorded, updated, newSession);
    const turned = paused !== device.paused;
    device.paused = paused;
    device.left = left;
    if (cause || turned || clock.lastSeen - (device.saved?.lastSeen ?? 0) > SAVE_PERIOD_MS)
      this.#saveWithCommit(device);
    if (known && (newSession || (cause === "status" && device.status?.online))) this.emit("returned", device);
    if (cause) this.emit("change", device, cause);
  }

  close(): void {
    this.#departures.close();
    for (const device of this.#byPath.values()) {
      if (device.saved && device.saved.lastSeen !== device.clock.lastSeen) this.#write(device);
    }
  }

  #presenceOf(device: Tracked): Presence {
    const now = this.#clock.now();
    return device.heard ? presenceOf(device.status, now - device.clock.lastSeen) : "offline";
  }

  #find(path: string): Tracked | undefined {
    const device = this.#byPath.get(path) ?? [...this.#inHand].find((page) => page.has(path))?.get(path);
    if (device) return device;
    this.recall([path]);
    return this.#byPath.get(path);
  }

  async #recallFirst(query: DeviceQuery, count: number): Promise<void> {
    let left = count;
    for await (const places of this.#store.findDevices(query)) {
      this.recall(places.slice(0, left).map(({ path }) => path));
      left -= places.length;
      if (left <= 0) return;
    }
  }

  #restore(saved: SavedDevice): Tracked {
    const device = restored(
      saved,
      this.#upstream || !saved.status || saved.clock.lastSeen >= this.#startedAt,
      this.#clock.now(),
    );
    this.emit("restored", device);
    return device;
  }

  #add({ key: { game, device }, path }: Reading): Tracked {
    // The stamper has just given the device its clock.
    const clock = this.#clocks.get(path) as DeviceClock;
    return this.#keep({ game, device, path, clock, heard: true, latest: {} });
  }

  #keep(device: Tracked): Tracked {
    const { path } = device;
    this.#byPath.set(path, device);
    this.#clocks.set(path, device.clock);
    this.#unknown.delete(path);
    this.#games.add(device.game);
    this.#departures.arrived();
    return device;
  }

  #drop(device: DeviceState): void {
    this.#byPath.delete(devicePath(device));
    this.#clocks.delete(devicePath(device));
    this.emit("dropped", device);
  }

  /** A greeting's three messages cost one write. */
  #saveWithCommit(device: Tracked): void {
    device.saved = { session: device.clock.session, lastSeen: device.clock.lastSeen };
    if (this.#unsaved.has(device)) return;
    this.#unsaved.add(device);
    this.#store.beforeCommit(() => {
      if (this.#unsaved.delete(device)) this.#write(device);
    });
  }

  #write(device: Tracked): void {
    this.#table.put(devicePath(device), savedForm(device));
  }
}
