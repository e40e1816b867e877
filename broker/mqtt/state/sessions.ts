import type { Qos } from "../../../shared/protocol/message.ts";
import type { Store } from "../../store/store.ts";
import { MqttSession, type SessionTables, type Subscription, sessionTables } from "./session.ts";
import { TopicTree } from "./topic-tree.ts";

const MAX_CACHED_ROUTES = 50_000;
const MAX_CACHED_TOPIC_CHARS = 256;

export interface Subscriber {
  session: MqttSession;
  qos: Qos;
}

/** Every MQTT session, and who subscribes to what. */
export class MqttSessions {
  /** The persistent sessions without a client, the longest away first. */
  readonly offline = new Set<MqttSession>();
  /** What the offline sessions have queued. */
  queuedBytes = 0;
  readonly #store: Store;
  readonly #tables: SessionTables;
  readonly #byClientId = new Map<string, MqttSession>();
  readonly #byFilter = new TopicTree<Map<MqttSession, Subscription>>();
  readonly #routes = new Map<string, Subscriber[]>();

  constructor(store: Store) {
    this.#store = store;
    this.#tables = sessionTables(store);
  }

  async load(): Promise<void> {
    const { owners, subscriptions, deliveries, unreleased } = this.#tables;
    for (const [, { clientId, value }] of await owners.list()) {
      this.#byClientId.set(clientId, new MqttSession(clientId, value, this.#store, this.#tables));
    }
    for (const [, { clientId, value }] of await deliveries.list()) this.get(clientId)?.outbox.restore(value);
    for (const [, { clientId, value }] of await unreleased.list()) {
      this.get(clientId)?.unreleased.set(value.messageId, value);
    }
    for (const [, { clientId, value }] of await subscriptions.list()) {
      this.get(clientId)?.subscriptions.set(value.topic, value);
    }
    for (const session of this.all()) {
      for (const subscription of session.subscriptions.values()) this.#index(session, subscription);
      this.leave(session);
    }
  }

  get(clientId: string): MqttSession | undefined {
    return this.#byClientId.get(clientId);
  }

  all(): MqttSession[] {
    return [...this.#byClientId.values()];
  }

  /** Resumes the client id's persistent session, or starts a new one in place of any it had [MQTT-3.1.2-6]. */
  enter(clientId: string, owner: string, persistent: boolean): MqttSession {
    const known = this.get(clientId);
    if (known && persistent) {
      this.#takeOnline(known);
      known.resumed = true;
      return known;
    }
    if (known) this.remove(known);
    const session = new MqttSession(clientId, owner, this.#store, persistent ? this.#tables : undefined);
    this.#byClientId.set(clientId, session);
    session.save();
    return session;
  }

  /** Its client has gone. */
  leave(session: MqttSession): void {
    session.connection = undefined;
    session.outbox.detach();
    if (!session.persistent) return void this.remove(session);
    this.offline.add(session);
    this.queuedBytes += session.outbox.bytes;
  }

  remove(session: MqttSession): void {
    this.#takeOnline(session);
    for (const filter of session.subscriptions.keys()) this.unsubscribe(session, filter);
    session.erase();
    this.#byClientId.delete(session.clientId);
  }

  subscribe(session: MqttSession, subscription: Subscription): void {
    session.setSubscription(subscription.topic, subscription);
    this.#index(session, subscription);
  }

  unsubscribe(session: MqttSession, filter: string): void {
    const subscribers = this.#byFilter.get(filter);
    if (!subscribers?.delete(session)) return;
    if (subscribers.size === 0) this.#byFilter.delete(filter);
    session.setSubscription(filter);
    this.#routes.clear();
  }

  subscriptionsTo(topic: string): [MqttSession, Subscription][] {
    return this.#byFilter.matching(topic).flatMap((subscribers) => [...subscribers]);
  }

  /** Each session once, with the highest QoS of its matching filters [MQTT-3.3.5-1]. */
  subscribersOf(topic: string): Subscriber[] {
    const cached = this.#routes.get(topic);
    if (cached) return cached;
    const best = new Map<MqttSession, Subscriber>();
    for (const [session, { qos }] of this.subscriptionsTo(topic)) {
      if (qos >= (best.get(session)?.qos ?? 0)) best.set(session, { session, qos });
    }
    const subscribers = [...best.values()];
    if (this.#routes.size >= MAX_CACHED_ROUTES) this.#routes.clear();
    if (topic.length <= MAX_CACHED_TOPIC_CHARS) this.#routes.set(topic, subscribers);
    return subscribers;
  }

  #index(session: MqttSession, subscription: Subscription): void {
    const subscribers = this.#byFilter.get(subscription.topic) ?? new Map<MqttSession, Subscription>();
    this.#byFilter.set(subscription.topic, subscribers.set(session, subscription));
    this.#routes.clear();
  }

  #takeOnline(session: MqttSession): void {
    if (this.offline.delete(session)) this.queuedBytes -= session.outbox.bytes;
  }
}
