import type { Qos } from "../../../shared/protocol/message.ts";
import { isShared, unshared } from "../topic-rules.ts";
import type { Subscription } from "../wire/packets.ts";
import type { MqttSession } from "./session.ts";
import { ShareGroup } from "./share-group.ts";
import { TopicTree } from "./topic-tree.ts";

const MAX_CACHED_ROUTES = 50_000;
const MAX_CACHED_TOPIC_CHARS = 256;

/** A session, with what its subscriptions that match a topic ask for together. */
export interface Subscriber {
  session: MqttSession;
  qos: Qos;
  retainAsPublished: boolean;
  identifiers?: number[];
  /** The filter, if it is a member of a shared subscription. */
  share?: string;
  /** Set if "No Local" changes how it gets its own messages. `null` means that it gets none. */
  ofOwn?: Subscriber | null;
}

/** Where the messages of a topic go: to each subscriber, and to one member of each group. */
export interface Route {
  subscribers: Subscriber[];
  groups: ShareGroup[];
}

/**
 * One shared empty route, since most topics of devices have no subscriber, and past players leave many in the cache.
 */
const NOWHERE: Route = { subscribers: [], groups: [] };

/** The highest QoS, and every identifier [MQTT-3.3.4-2] [MQTT-3.3.4-4]. */
function join(session: MqttSession, subscriptions: Subscription[]): Subscriber {
  const identifiers = subscriptions.flatMap(({ identifier }) => identifier ?? []);
  return {
    session,
    qos: Math.max(...subscriptions.map(({ qos }) => qos)) as Qos,
    retainAsPublished: subscriptions.some(({ retainAsPublished }) => retainAsPublished),
    identifiers: identifiers.length > 0 ? identifiers : undefined,
    share: undefined,
    ofOwn: undefined,
  };
}

function subscriberOf(session: MqttSession, subscriptions: Subscription[]): Subscriber {
  const subscriber = join(session, subscriptions);
  const local = subscriptions.filter(({ noLocal }) => !noLocal);
  if (local.length < subscriptions.length) subscriber.ofOwn = local.length > 0 ? join(session, local) : null;
  return subscriber;
}

/** Who subscribes to what. */
export class SubscriptionIndex {
  readonly #plain = new TopicTree<Map<MqttSession, Subscription>>();
  readonly #shared = new TopicTree<Map<string, ShareGroup>>();
  readonly #routes = new Map<string, Route>();

  /** Takes the place of the session's subscription with the same filter. */
  add(session: MqttSession, subscription: Subscription): void {
    const { topic: filter } = subscription;
    this.#routes.clear();
    if (!isShared(filter)) {
      const subscribers = this.#plain.get(filter) ?? new Map<MqttSession, Subscription>();
      return void this.#plain.set(filter, subscribers.set(session, subscription));
    }
    this.delete(session, filter);
    const groups = this.#shared.get(unshared(filter)) ?? new Map<string, ShareGroup>();
    const group = groups.get(filter) ?? new ShareGroup(filter);
    group.members.push({ ...join(session, [subscription]), share: filter });
    this.#shared.set(unshared(filter), groups.set(filter, group));
  }

  delete(session: MqttSession, filter: string): void {
    this.#routes.clear();
    const subscribers = this.#plain.get(filter);
    if (subscribers?.delete(session) && subscribers.size === 0) this.#plain.delete(filter);
    const members = this.group(filter)?.members ?? [];
    const index = members.findIndex((member) => member.session === session);
    if (index < 0) return;
    members.splice(index, 1);
    const groups = this.#shared.get(unshared(filter));
    if (members.length === 0 && groups?.delete(filter) && groups.size === 0) this.#shared.delete(unshared(filter));
  }

  group(filter: string): ShareGroup | undefined {
    return this.#shared.get(unshared(filter))?.get(filter);
  }

  /** Each session is among the subscribers once, however many of its filters match. */
  routeOf(topic: string): Route {
    const cached = this.#routes.get(topic);
    if (cached) return cached;
    const matching = new Map<MqttSession, Subscription[]>();
    for (const subscribers of this.#plain.matching(topic)) {
      for (const [session, subscription] of subscribers) {
        if (!matching.get(session)?.push(subscription)) matching.set(session, [subscription]);
      }
    }
    const subscribers = Array.from(matching, ([session, subscriptions]) => subscriberOf(session, subscriptions));
    const groups = this.#shared.matching(topic).flatMap((ofFilter) => [...ofFilter.values()]);
    const route = subscribers.length + groups.length > 0 ? { subscribers, groups } : NOWHERE;
    if (this.#routes.size >= MAX_CACHED_ROUTES) this.#routes.clear();
    if (topic.length <= MAX_CACHED_TOPIC_CHARS) this.#routes.set(topic, route);
    return route;
  }

  /** All that might get a message on a topic. One may be there twice. */
  subscribersOf(topic: string): Subscriber[] {
    const { subscribers, groups } = this.routeOf(topic);
    return groups.length === 0 ? subscribers : [...subscribers, ...groups.flatMap(({ members }) => members)];
  }
}
