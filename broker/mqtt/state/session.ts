import type { Store, Table } from "../../store/store.ts";
import type { Connection } from "../wire/connection.ts";
import type { Subscription } from "../wire/packets.ts";
import type { Now } from "./kept-message.ts";
import { type Delivery, Outbox } from "./outbox.ts";

/** A QoS 2 message from the client, between its PUBLISH and its PUBREL. */
export interface Unreleased {
  topic: string;
  messageId: number;
  /** The checksum of the payload, which itself is not kept. */
  checksum?: number;
}

/** When a session ends. A session without an expiry lasts until a clean start. */
export interface Expiry {
  /** How long the session lasts after its client has gone. */
  seconds: number;
  /** The end on the `Now` clock, set once the client has gone. */
  endsAt?: number;
}

interface Owned<T> {
  clientId: string;
  value: T;
}

/** The tables of the persistent sessions. Each row names its client, and is written as it changes. */
export interface SessionTables {
  owners: Table<Owned<string>>;
  expiries: Table<Owned<Expiry>>;
  subscriptions: Table<Owned<Subscription>>;
  deliveries: Table<Owned<Delivery>>;
  unreleased: Table<Owned<Unreleased>>;
}

export const sessionTables = (store: Store): SessionTables => ({
  owners: store.table("mqtt-sessions"),
  expiries: store.table("mqtt-expiries"),
  subscriptions: store.table("mqtt-subscriptions"),
  deliveries: store.table("mqtt-deliveries"),
  unreleased: store.table("mqtt-unreleased"),
});

/** What MQTT calls a session (3.1.1, 4.1): one client id's state. It has nothing to do with a session of a game. */
export class MqttSession {
  readonly clientId: string;
  readonly owner: string;
  readonly subscriptions = new Map<string, Subscription>();
  readonly unreleased = new Map<number, Unreleased>();
  readonly outbox: Outbox;
  connection?: Connection;
  /** True if the session existed before its present connection. */
  resumed = false;
  /** Bytes in the outbox that do not count as slow reading: the offline queue, and retained messages. */
  bytesExemptFromLimit = 0;
  readonly #store: Store;
  /** Only a persistent session has them. */
  readonly #tables?: SessionTables;
  #expiry?: Expiry;

  constructor(clientId: string, owner: string, store: Store, now: Now, tables?: SessionTables, expiry?: Expiry) {
    this.#expiry = expiry;
    this.clientId = clientId;
    this.owner = owner;
    this.#store = store;
    this.#tables = tables;
    const key = ({ order }: Delivery): string => this.#key(`${order}`.padStart(16, "0"));
    this.outbox = new Outbox(
      now,
      tables && {
        committed: () => store.committed(),
        put: ({ commit: _, ...value }) => tables.deliveries.put(key(value), { clientId, value }),
        delete: (delivery) => tables.deliveries.delete(key(delivery)),
      },
    );
  }

  get persistent(): boolean {
    return this.#tables !== undefined;
  }

  /** Whether it has a connection that is not closing. */
  get isConnected(): boolean {
    return this.connection?.destroyed === false;
  }

  get expirySeconds(): number {
    return this.#expiry?.seconds ?? Infinity;
  }

  save(): void {
    this.#write(this.#tables?.owners, "", this.owner);
  }

  /** Sets the expiry interval, and stops the countdown if it has begun. */
  setExpiry(seconds: number): void {
    this.#keepExpiry(seconds < Infinity ? { seconds } : undefined);
  }

  /** Starts the countdown, unless it has begun, and returns the milliseconds that the session has left. */
  startExpiry(now: number): number {
    if (!this.#expiry) return Infinity;
    const { seconds, endsAt = now + 1000 * seconds } = this.#expiry;
    this.#keepExpiry({ seconds, endsAt });
    return endsAt - now;
  }

  setSubscription(filter: string, subscription?: Subscription): void {
    if (subscription) this.subscriptions.set(filter, subscription);
    else this.subscriptions.delete(filter);
    this.#write(this.#tables?.subscriptions, filter, subscription);
  }

  setUnreleased(messageId: number, message?: Unreleased): void {
    if (message) this.unreleased.set(messageId, message);
    else this.unreleased.delete(messageId);
    this.#write(this.#tables?.unreleased, messageId, message);
  }

  /** Removes the session's rows, except its subscriptions, which the caller removes with their index. */
  erase(): void {
    this.outbox.clear();
    if (!this.#tables) return;
    for (const messageId of this.unreleased.keys()) this.setUnreleased(messageId);
    this.#keepExpiry(undefined);
    this.#write(this.#tables.owners, "");
  }

  #keepExpiry(expiry: Expiry | undefined): void {
    const changed = expiry?.seconds !== this.#expiry?.seconds || expiry?.endsAt !== this.#expiry?.endsAt;
    this.#expiry = expiry;
    if (changed) this.#write(this.#tables?.expiries, "", expiry);
  }

  #key(part: string | number): string {
    return JSON.stringify([this.clientId, part]);
  }

  /** Writes a row. The answer to the packet that made the change waits until the change is stored. */
  #write<T>(table: Table<Owned<T>> | undefined, part: string | number, value?: T): void {
    if (!table) return;
    if (value === undefined) table.delete(this.#key(part));
    else table.put(this.#key(part), { clientId: this.clientId, value });
    this.connection?.output.holdUntil(this.#store.committed());
  }
}
