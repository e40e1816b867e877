import type { Publish } from "../../../shared/protocol/message.ts";
import type { Table } from "../../store/store.ts";
import { fingerprint } from "./fingerprint.ts";

const MAX_REMEMBERED = 50_000;
/** A broker may repeat a delivery, as a cluster does when it changes leader. */
const REPEAT_MS = 60_000;

/** How many echoes are still to come, and when the last one came, in Unix milliseconds. */
export interface Awaited {
  count: number;
  heardAt: number;
}

/**
 * Recognises the console's own messages when they come back in MQTT 3.1.1, where a message can carry no mark. The list
 * is stored, because a persistent session delivers echoes after a restart too.
 */
export class Echoes {
  readonly #table: Table<Awaited>;
  readonly #now: () => number;
  /** By fingerprint, the least recent first. */
  readonly #awaited = new Map<string, Awaited>();

  constructor(table: Table<Awaited>, now: () => number = Date.now) {
    this.#table = table;
    this.#now = now;
  }

  async load(): Promise<void> {
    for (const [key, awaited] of await this.#table.list()) this.#awaited.set(key, awaited);
  }

  expect(message: Publish): void {
    const key = fingerprint(message);
    this.#set(key, { count: (this.#awaited.get(key)?.count ?? 0) + 1, heardAt: 0 });
    for (const [oldest, awaited] of this.#awaited) {
      if (this.#awaited.size <= MAX_REMEMBERED && this.#isLive(awaited)) break;
      this.#awaited.delete(oldest);
      this.#table.delete(oldest);
    }
  }

  /** Whether a delivery is an echo, which it then counts as heard. */
  take(message: Publish): boolean {
    const key = fingerprint(message);
    const awaited = this.#awaited.get(key);
    if (!awaited || !this.#isLive(awaited)) return false;
    if (awaited.count > 0) this.#set(key, { count: awaited.count - 1, heardAt: this.#now() });
    return true;
  }

  #isLive({ count, heardAt }: Awaited): boolean {
    return count > 0 || Math.abs(this.#now() - heardAt) < REPEAT_MS;
  }

  #set(key: string, awaited: Awaited): void {
    this.#awaited.delete(key);
    this.#awaited.set(key, awaited);
    this.#table.put(key, awaited);
  }
}
