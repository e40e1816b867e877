import { hash } from "node:crypto";
import type { Publish } from "../../../shared/protocol/message.ts";
import { type DeviceKey, devicePath, parseTopic } from "../../../shared/protocol/topics.ts";
import { Departures } from "../../departures.ts";
import type { Store, Table } from "../../store/store.ts";
import type { Subscription } from "../wire/packets.ts";
import { Deadlines } from "./deadlines.ts";
import { copyToKeep, hasExpired, type Kept, keptBytes, type Now } from "./kept-message.ts";
import { Shelf } from "./shelf.ts";
import { TopicTree } from "./topic-tree.ts";

/** A device with more retained bytes than this counts as several, in the limit on absent devices kept in memory. */
const USUAL_DEVICE_BYTES = 16 * 1024;
/** The share of the cap that is freed at a time from devices that count as online but have no connection. */
const FREED_SHARE = 1 / 64;
const MAX_PUBLISHER_CHARS = 64;
const NO_PAYLOAD = new Uint8Array();

/** A long client id is hashed, since it may have 64 KB, which the limit on retained messages does not count. */
const publisherOf = (clientId: string): string =>
  clientId.length <= MAX_PUBLISHER_CHARS ? clientId : hash("sha256", clientId);

/** "No Local" applies to retained messages too, or a bridge that reconnects would be sent its own old values. */
export const isForSubscription = (message: Kept, { noLocal }: Subscription, clientId: string, now: Now): boolean =>
  !hasExpired(message, now) && !(noLocal && message.publisher === publisherOf(clientId));

export interface RetainedRules {
  maxBytes: number;
  now: Now;
  isLive(key: DeviceKey): boolean;
  /** May wait for the disk. */
  lastSeen(key: DeviceKey): number | undefined;
  isConnected(clientId: string): boolean;
}

/** The topics of one device that are in memory. */
interface Holder extends DeviceKey {
  topics: Set<string>;
  bytes: number;
  /** When the device was last known to be online. */
  seenAt?: number;
  /** The client that last published one of its `up` topics. */
  clientId?: string;
  /** True if none of the device's messages is on the shelf. */
  whole?: boolean;
  /** While the shelf is being read for the device: the topics set meanwhile, whose shelved messages are outdated. */
  setSince?: Set<string>;
}

/**
 * The retained message of each topic, in memory and written through to a table. Those of absent devices move to the
 * shelf on disk, so that past players cost no memory and never take the room of new ones.
 */
export class Retained {
  readonly shelf: Shelf;
  readonly #table: Table<Kept>;
  readonly #rules: RetainedRules;
  readonly #tree = new TopicTree<Kept>();
  readonly #expiries = new Deadlines<string>((topic) => {
    this.#keep({ topic, payload: NO_PAYLOAD, qos: 0, retain: true });
    this.#table.delete(topic);
  });
  readonly #holders = new Map<string, Holder>();
  readonly #departures = new Departures(this.#holders, {
    awaySince: (holder) => {
      if (!this.#rules.isLive(holder)) return this.#seenAt(holder);
      holder.seenAt = Date.now();
      return undefined;
    },
    weigh: ({ bytes }) => Math.max(1, bytes / USUAL_DEVICE_BYTES),
    drop: (holder) => this.#shelve(holder),
  });
  #bytes = 0;

  constructor(store: Store, rules: RetainedRules) {
    this.#table = store.table("mqtt-retained");
    this.shelf = new Shelf(store, rules.now);
    this.#rules = rules;
  }

  async load(): Promise<void> {
    await this.shelf.load();
    for await (const page of this.#table.pages()) for (const [, message] of page) this.#keep(message);
  }

  /** Whether a topic has a retained message. The first call for a device's topic may block on the disk. */
  has(topic: string): boolean {
    const key = this.shelf.inUse ? parseTopic(topic) : undefined;
    const holder = key && this.#holderOf(key);
    if (holder && !holder.whole) this.#takeBack(holder, this.shelf.ofDevice(holder));
    return this.#tree.get(topic) !== undefined;
  }

  /** The matching messages that are in memory. The shelf has the others. */
  matching(filter: string): Kept[] {
    return this.#tree.matchedBy(filter).filter((message) => !hasExpired(message, this.#rules.now));
  }

  /**
   * Whether a message fits, after making room if needed. One that is no larger than the one it replaces always fits.
   */
  fits(message: Publish): boolean {
    const { maxBytes, isConnected } = this.#rules;
    const fitsIn = (bytes: number): boolean => this.#growth(message) <= Math.max(0, bytes - this.#bytes);
    if (fitsIn(maxBytes)) return true;
    if (keptBytes(message) > maxBytes) return false;
    this.#departures.dropNow(0);
    if (fitsIn(maxBytes)) return true;
    // A device without a will or a heartbeat stays live for ever, though its connection is long gone.
    for (const holder of this.#holders.values()) {
      if (holder.clientId !== undefined && !isConnected(holder.clientId)) this.#shelve(holder);
      if (fitsIn(maxBytes * (1 - FREED_SHARE))) break;
    }
    return fitsIn(maxBytes);
  }

  /** An empty payload deletes [MQTT-3.3.1-10]. */
  set(message: Kept, clientId?: string): void {
    const { topic } = message;
    const key = parseTopic(topic);
    const holder = key && this.#holderOf(key);
    if (holder && !holder.whole && !holder.topics.has(topic)) this.shelf.delete(topic);
    holder?.setSince?.add(topic);
    if (holder && key.way === "up") Object.assign(holder, { seenAt: Date.now(), clientId });
    else if (holder) holder.seenAt ??= Date.now();
    const before = this.#bytes;
    const kept = this.#keep(message, holder);
    if (kept && clientId !== undefined) kept.publisher = publisherOf(clientId);
    if (kept) this.#table.put(topic, kept);
    else this.#table.delete(topic);
    if (this.#bytes > before) this.shelf.trim(this.#rules.maxBytes - this.#bytes);
  }

  /**
   * Moves a returning device's messages from the shelf into memory. It never blocks, since a whole fleet may return.
   */
  unshelve(key: DeviceKey): void {
    const holder = this.#holderOf(key);
    if (holder.whole || holder.setSince) return;
    holder.seenAt = Date.now();
    holder.whole = !this.shelf.inUse;
    if (holder.whole) return;
    const setSince = new Set<string>();
    holder.setSince = setSince;
    this.shelf
      .readDevice(key)
      .then((found) => {
        if (holder.whole || this.#holders.get(devicePath(key)) !== holder) return;
        this.#takeBack(
          holder,
          found.filter(({ topic }) => !setSince.has(topic)),
        );
      })
      // The store has closed, or is being repaired. The messages stay on the shelf, where subscribers find them.
      .catch(() => {})
      .finally(() => (holder.setSince = undefined));
  }

  close(): void {
    this.#departures.close();
    this.#expiries.close();
  }

  #takeBack(holder: Holder, shelved: Publish[]): void {
    holder.whole = true;
    holder.seenAt = Date.now();
    for (const message of shelved) {
      if (this.#bytes + keptBytes(message) > this.#rules.maxBytes) {
        holder.whole = false;
        continue;
      }
      this.shelf.delete(message.topic);
      this.#table.put(message.topic, this.#keep(message, holder) ?? message);
    }
  }

  #holderOf({ game, device }: DeviceKey): Holder {
    const path = devicePath({ game, device });
    let holder = this.#holders.get(path);
    if (!holder) {
      holder = { game, device, topics: new Set(), bytes: 0 };
      this.#holders.set(path, holder);
      this.#departures.arrived();
    }
    return holder;
  }

  #seenAt(holder: Holder): number {
    holder.seenAt ??= this.#rules.lastSeen(holder) ?? 0;
    return holder.seenAt;
  }

  /** Sets a message in memory only. Returns the kept copy, or undefined if the message deletes. */
  #keep(message: Kept, known?: Holder): Kept | undefined {
    const { topic } = message;
    const key = known ? undefined : parseTopic(topic);
    const holder = key ? this.#holderOf(key) : known;
    const growth = this.#growth(message);
    const kept = message.payload.length > 0 ? copyToKeep(message) : undefined;
    this.#bytes += growth;
    if (holder) holder.bytes += growth;
    holder?.topics[kept ? "add" : "delete"](topic);
    if (kept) this.#tree.set(topic, kept);
    else this.#tree.delete(topic);
    if (kept?.expiresAt === undefined) this.#expiries.delete(topic);
    else this.#expiries.set(topic, kept.expiresAt - this.#rules.now());
    return kept;
  }

  #shelve(holder: Holder): void {
    for (const topic of holder.topics) {
      this.shelf.put(this.#tree.get(topic) as Publish, this.#seenAt(holder));
      this.#table.delete(topic);
      this.#tree.delete(topic);
      this.#expiries.delete(topic);
    }
    this.#bytes -= holder.bytes;
    this.#holders.delete(devicePath(holder));
    this.shelf.trim(this.#rules.maxBytes - this.#bytes);
  }

  #growth(message: Publish): number {
    const old = this.#tree.get(message.topic);
    return (message.payload.length > 0 ? keptBytes(message) : 0) - (old ? keptBytes(old) : 0);
  }
}
