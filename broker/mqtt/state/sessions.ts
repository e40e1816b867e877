import type { Store } from "../../store/store.ts";
import type { Connection } from "../wire/connection.ts";
import type { ConnectPacket, Subscription } from "../wire/packets.ts";
import { Deadlines } from "./deadlines.ts";
import type { Now } from "./kept-message.ts";
import type { Delivery } from "./outbox.ts";
import { MqttSession, type SessionTables, sessionTables } from "./session.ts";
import { SubscriptionIndex } from "./subscription-index.ts";

const SWEEP_PAUSE_MS = 1000;

/** Every MQTT session, from its start to its end. */
export class MqttSessions {
  /** The persistent sessions without a client, the longest away first. */
  readonly offline = new Set<MqttSession>();
  readonly index = new SubscriptionIndex();
  /** What the offline sessions have queued. */
  queuedBytes = 0;
  onEnd: (clientId: string) => void = () => {};
  /** Called with the messages of shared subscriptions that a departed member leaves to the others. */
  onUnclaimed: (deliveries: Delivery[]) => void = () => {};
  readonly #store: Store;
  readonly #now: Now;
  readonly #tables: SessionTables;
  readonly #byClientId = new Map<string, MqttSession>();
  readonly #deadlines = new Deadlines<MqttSession>((session) => this.remove(session));
  #sweptAtMs = -Infinity;

  constructor(store: Store, now: Now) {
    this.#now = now;
    this.#store = store;
    this.#tables = sessionTables(store);
  }

  async load(): Promise<void> {
    const { owners, expiries, subscriptions, deliveries, unreleased } = this.#tables;
    const ends = new Map((await expiries.list()).map(([, { clientId, value }]) => [clientId, value]));
    for (const [, { clientId, value }] of await owners.list()) {
      const session = new MqttSession(clientId, value, this.#store, this.#now, this.#tables, ends.get(clientId));
      this.#byClientId.set(clientId, session);
    }
    for (const [, { clientId, value }] of await deliveries.list()) this.get(clientId)?.outbox.restore(value);
    for (const [, { clientId, value }] of await unreleased.list()) {
      this.get(clientId)?.unreleased.set(value.messageId, value);
    }
    for (const [, { clientId, value }] of await subscriptions.list()) {
      this.get(clientId)?.subscriptions.set(value.topic, value);
    }
    for (const session of this.#byClientId.values()) {
      for (const subscription of session.subscriptions.values()) this.index.add(session, subscription);
      this.#takeOffline(session);
    }
  }

  /** Ends the loaded sessions that have expired. One that was connected when the console died counts from now. */
  start(): void {
    for (const session of this.#byClientId.values()) this.#countDown(session);
  }

  get(clientId: string): MqttSession | undefined {
    return this.#byClientId.get(clientId);
  }

  filters(): string[] {
    return [...this.#byClientId.values()].flatMap(({ subscriptions }) => [...subscriptions.keys()]);
  }

  /** Resumes the client id's session, or starts a new one in place of any it had [MQTT-3.1.2-4] [MQTT-3.1.2-5]. */
  enter(
    clientId: string,
    owner: string,
    { cleanStart, expirySeconds }: Pick<ConnectPacket, "cleanStart" | "expirySeconds">,
    connection: Connection,
  ): MqttSession {
    const known = this.get(clientId);
    if (known && cleanStart) {
      this.remove(known);
      // Hold the CONNACK until the removal is stored, or a crash could bring the old session back.
      connection.output.holdUntil(this.#store.committed());
    }
    const resumed = cleanStart ? undefined : known;
    const tables = expirySeconds > 0 ? this.#tables : undefined;
    const session = resumed ?? new MqttSession(clientId, owner, this.#store, this.#now, tables);
    this.#byClientId.set(clientId, session);
    this.#takeOnline(session);
    session.resumed = resumed !== undefined;
    if (!resumed) session.save();
    session.connection = connection;
    session.setExpiry(expirySeconds);
    return session;
  }

  /** Call this when a session's client has gone. */
  leave(session: MqttSession): void {
    session.connection = undefined;
    if (session.expirySeconds === 0) return void this.remove(session);
    const unclaimed = session.outbox.takeShared(({ messageId, share = "" }) => {
      return messageId === undefined && this.index.group(share)?.members.some((m) => m.session.isConnected) === true;
    });
    session.outbox.detach();
    this.#takeOffline(session);
    this.onUnclaimed(unclaimed);
    this.#countDown(session);
  }

  remove(session: MqttSession): void {
    this.#takeOnline(session);
    for (const filter of session.subscriptions.keys()) this.unsubscribe(session, filter);
    // A message at QoS 2 that was sent may have arrived, so no other member may get it [MQTT-4.8.2-5].
    const unclaimed = session.outbox.takeShared(({ qos, messageId }) => qos < 2 || messageId === undefined);
    session.erase();
    this.#byClientId.delete(session.clientId);
    this.onUnclaimed(unclaimed);
    this.onEnd(session.clientId);
  }

  subscribe(session: MqttSession, subscription: Subscription): void {
    session.setSubscription(subscription.topic, subscription);
    this.index.add(session, subscription);
  }

  /** Returns whether there was such a subscription. */
  unsubscribe(session: MqttSession, filter: string): boolean {
    if (!session.subscriptions.has(filter)) return false;
    session.setSubscription(filter);
    this.index.delete(session, filter);
    return true;
  }

  /** Frees the room of the expired messages in offline queues. That takes a while, so it is done once a second at most. */
  dropExpired(): void {
    if (performance.now() - this.#sweptAtMs < SWEEP_PAUSE_MS) return;
    this.#sweptAtMs = performance.now();
    for (const { outbox } of this.offline) this.queuedBytes -= outbox.dropExpired();
  }

  close(): void {
    this.#deadlines.close();
  }

  #countDown(session: MqttSession): void {
    const leftMs = session.startExpiry(this.#now());
    if (leftMs <= 0) this.remove(session);
    else if (leftMs < Infinity) this.#deadlines.set(session, leftMs);
  }

  #takeOffline(session: MqttSession): void {
    this.offline.add(session);
    this.queuedBytes += session.outbox.bytes;
  }

  #takeOnline(session: MqttSession): void {
    this.#deadlines.delete(session);
    if (this.offline.delete(session)) this.queuedBytes -= session.outbox.bytes;
  }
}
