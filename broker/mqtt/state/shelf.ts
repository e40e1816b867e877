import { topicMatcher } from "../../../shared/protocol/filters.ts";
import type { Publish } from "../../../shared/protocol/message.ts";
import { type DeviceKey, downTopic, parseTopic, upTopic } from "../../../shared/protocol/topics.ts";
import type { Shelved, Store, Table } from "../../store/store.ts";
import { hasExpired, type Kept, keptBytes, type Now } from "./kept-message.ts";

/** The share of the store's size cap that the shelf may use, for each of `up` and `down`. */
const STORE_SHARE = 1 / 20;
const ways = ["up", "down"] as const;
type Way = (typeof ways)[number];

/** The common prefix of the `up` or `down` topics that a filter matches. Undefined if it matches none. */
function prefixUnder(filter: string, way: Way): string | undefined {
  const levels = filter.split("/");
  const root = ["playtwin", "v1", way];
  let prefix = "";
  for (let i = 0; i < root.length + 2; i++) {
    const [level, fixed] = [levels[i] ?? (levels.at(-1) === "#" ? "#" : undefined), root[i]];
    const isWild = level === "+" || level === "#";
    if (level === undefined || (fixed && !isWild && level !== fixed)) return undefined;
    if (!fixed && isWild) break;
    prefix += `${fixed ?? level}/`;
  }
  return prefix;
}

/** The retained messages of absent devices, kept only on disk. When it is full, those absent longest are dropped. */
export class Shelf {
  /** False only while the shelf is known to be empty, so that a small fleet never has to read it. */
  inUse = false;
  readonly #store: Store;
  readonly #now: Now;
  readonly #tables: Record<Way, Table<Shelved>>;
  #roomBytes?: number;
  #trimming = false;

  constructor(store: Store, now: Now) {
    this.#now = now;
    this.#store = store;
    this.#tables = { up: store.table("shelf-up"), down: store.table("shelf-down") };
  }

  async load(): Promise<void> {
    for (const way of ways) this.inUse ||= (await this.#tables[way].list({ limit: 1 })).length > 0;
  }

  put(message: Publish, awayAt: number): void {
    this.inUse = true;
    this.#tableOf(message.topic).put(message.topic, { message, awayAt, bytes: keptBytes(message) });
  }

  delete(topic: string): void {
    if (this.inUse) this.#tableOf(topic).delete(topic);
  }

  /** A device's messages. This blocks on the disk. */
  ofDevice(key: DeviceKey): Publish[] {
    if (!this.inUse) return [];
    const found = [...this.#tables.up.listNow(upTopic(key, "")), ...this.#tables.down.listNow(downTopic(key, ""))];
    return found.map(([, { message }]) => message);
  }

  /** Like `ofDevice`, without blocking. The result is as of the call. */
  async readDevice(key: DeviceKey): Promise<Publish[]> {
    const { up, down } = this.#tables;
    const found = await Promise.all([up.list({ prefix: upTopic(key, "") }), down.list({ prefix: downTopic(key, "") })]);
    return found.flat().map(([, { message }]) => message);
  }

  mayMatch(filter: string): boolean {
    return this.inUse && ways.some((way) => prefixUnder(filter, way) !== undefined);
  }

  /** In pages, which may be empty. */
  async *matching(filter: string): AsyncIterable<Kept[]> {
    const matches = topicMatcher(filter);
    for (const way of this.inUse ? ways : []) {
      const prefix = prefixUnder(filter, way);
      if (prefix === undefined) continue;
      for await (const page of this.#tables[way].pages({ prefix })) {
        yield page.flatMap(([topic, { message }]) =>
          matches(topic) && !hasExpired(message, this.#now) ? message : [],
        );
      }
    }
  }

  /**
   * Schedules trimming the `up` messages to `roomBytes`. A config is small and its device needs it, so `down` messages
   * are limited only by the store's size cap. The console sends a config again to a device that lacks it.
   */
  trim(roomBytes: number): void {
    this.#roomBytes = roomBytes;
    if (!this.inUse || this.#trimming) return;
    this.#trimming = true;
    // It fails only once the store has closed.
    this.#trimAll().catch(() => {});
  }

  async #trimAll(): Promise<void> {
    const mostBytes = STORE_SHARE * this.#store.usage().maxBytes;
    while (this.#roomBytes !== undefined) {
      await this.#store.committed();
      const upBytes = Math.min(this.#roomBytes, mostBytes);
      this.#roomBytes = undefined;
      await Promise.all([this.#store.trimShelf("shelf-up", upBytes), this.#store.trimShelf("shelf-down", mostBytes)]);
    }
    this.#trimming = false;
  }

  #tableOf(topic: string): Table<Shelved> {
    return this.#tables[parseTopic(topic)?.way ?? "up"];
  }
}
