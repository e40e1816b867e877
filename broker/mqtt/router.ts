import type { Properties, Publish, Qos } from "../../shared/protocol/message.ts";
import { propertiesJsonSchema, propertiesToJson } from "../../shared/protocol/properties.ts";
import type { Source } from "../ingest/recorder.ts";
import type { BrokerParts } from "./broker.ts";
import { refusals } from "./refusals.ts";
import { ShelvedDeliveries } from "./shelved-delivery.ts";
import { arrived, hasExpired, type Kept, type Now } from "./state/kept-message.ts";
import { type Delivery, deliveryBytes } from "./state/outbox.ts";
import { isForSubscription, type Retained } from "./state/retained.ts";
import type { MqttSession } from "./state/session.ts";
import type { MqttSessions } from "./state/sessions.ts";
import type { Subscriber } from "./state/subscription-index.ts";
import { topicRefusal } from "./topic-rules.ts";
import { isLinkClientId } from "./upstream/link-client-id.ts";
import type { Subscription } from "./wire/packets.ts";
import { Reason, type Refusal } from "./wire/reasons.ts";

const lowerQos = (a: Qos, b: Qos): Qos => Math.min(a, b) as Qos;

/** Why no packet can carry these properties, if so. A client's properties were already checked with its packet. */
export function propertiesFault(properties: Properties | undefined): string | undefined {
  const issue = properties && propertiesJsonSchema.safeParse(propertiesToJson(properties)).error?.issues[0];
  return issue && refusals.badProperty(String(issue.path[0]), issue.message);
}

/** Takes each message to the recording, the retained messages and its subscribers, all in one commit. */
export class Router {
  readonly #parts: BrokerParts;
  readonly #sessions: MqttSessions;
  readonly #retained: Retained;
  readonly #now: Now;
  readonly #shelved: ShelvedDeliveries;

  constructor(parts: BrokerParts, sessions: MqttSessions, retained: Retained, now: Now) {
    this.#now = now;
    this.#parts = parts;
    this.#sessions = sessions;
    this.#retained = retained;
    this.#shelved = new ShelvedDeliveries(retained.shelf, now);
  }

  /** Why a message cannot be taken, if so. */
  refusal(message: Publish): Refusal | undefined {
    const refusal = topicRefusal(message.topic);
    if (refusal || !message.retain || this.#retained.fits(message)) return refusal;
    return { code: Reason.quotaExceeded, message: refusals.retainedBytes(this.#parts.limits) };
  }

  /** Returns the commit after which the message may be acknowledged. Subscribers get it only then. */
  route(message: Publish, source: Source): Promise<void> {
    const { recorder, store } = this.#parts;
    const publisher = source.via === "client" ? source.name : undefined;
    const kept = arrived(message, this.#now);
    recorder.record(message, source);
    if (message.retain) this.#retained.set(kept, publisher);
    const commit = store.committed();
    this.distribute(kept, commit, publisher);
    return commit;
  }

  /** A will has no client left to refuse, so one that cannot be retained is published without the flag. */
  routeWill(will: Publish, source: Source): void {
    const refusal = this.refusal(will);
    if (refusal) this.#parts.problems.report(source.name, refusal.message);
    void this.route(refusal ? { ...will, retain: false } : will, source);
  }

  /**
   * In 3.1.1 another broker flags a message retained only when it repeats it for a new subscription. So a topic that
   * came flagged once is taken to be retained from then on, and a local subscriber never starts from an old value.
   */
  relay(message: Publish, source: Source): void {
    const { recorder, store, limits, problems } = this.#parts;
    recorder.record(message, source);
    const refusal = topicRefusal(message.topic)?.message ?? propertiesFault(message.properties);
    if (refusal) return void problems.report(source.name, refusal);
    const kept = arrived(message, this.#now);
    if (message.retain || (!source.hasOwnFlag && this.#retained.has(message.topic))) {
      if (this.#retained.fits(message)) this.#retained.set({ ...kept, retain: true });
      else problems.report(source.name, refusals.retainedBytes(limits));
    }
    this.distribute(kept, store.committed(), undefined, true);
  }

  /** `publisher` is the id of the client that sent it. */
  distribute(message: Kept, commit?: Promise<void>, publisher?: string, relayed = false): void {
    const { subscribers, groups } = this.#sessions.index.routeOf(message.topic);
    for (const subscriber of subscribers) {
      const { session, ofOwn } = subscriber;
      if (relayed && isLinkClientId(session.clientId)) continue;
      const taker = ofOwn !== undefined && session.clientId === publisher ? ofOwn : subscriber;
      if (taker) this.#give(taker, message, commit);
    }
    for (const group of groups) {
      const member = group.pick();
      if (member) this.#give(member, message, commit);
    }
  }

  /** Gives each to another member of its group, if there is one. */
  reassign(deliveries: Delivery[]): void {
    for (const { message, share = "" } of deliveries) {
      const member = this.#sessions.index.group(share)?.pick();
      if (member && message && !hasExpired(message, this.#now))
        this.#give(member, message, this.#parts.store.committed());
    }
  }

  /** For the subscriptions of one packet. Each message comes once, however many of them match it. */
  sendRetained(session: MqttSession, subscriptions: Subscription[]): void {
    const { store, limits } = this.#parts;
    const { outbox, clientId } = session;
    const best = new Map<Kept, Subscription>();
    for (const subscription of subscriptions) {
      for (const message of this.#retained.matching(subscription.topic)) {
        const isBest = subscription.qos >= (best.get(message)?.qos ?? 0);
        if (isBest && isForSubscription(message, subscription, clientId, this.#now)) best.set(message, subscription);
      }
    }
    const send = (message: Kept, { qos, identifier }: Subscription): void => {
      const identifiers = identifier === undefined ? undefined : [identifier];
      outbox.add(message, lowerQos(qos, message.qos), true, { identifiers }, store.committed());
    };
    this.#shelved.start(session, subscriptions, best.keys(), send);
    if (best.size === 0 || this.#closeIfBehind(session)) return;
    const before = outbox.bytes;
    for (const [message, subscription] of best) send(message, subscription);
    // The exemption is capped, or a client could subscribe again and again without reading.
    const maxExemptBytes = limits.maxRetainedBytes + limits.maxQueuedBytes;
    session.bytesExemptFromLimit = Math.min(maxExemptBytes, session.bytesExemptFromLimit + outbox.bytes - before);
  }

  #give(subscriber: Subscriber, message: Kept, commit?: Promise<void>): void {
    const { session } = subscriber;
    const qos = lowerQos(subscriber.qos, message.qos);
    if (session.connection) {
      this.#closeIfBehind(session);
      this.#shelved.noteSent(session, message.topic);
    } else if (qos === 0 || !this.#makeRoom(session, deliveryBytes(message, subscriber))) {
      return;
    }
    session.outbox.add(message, qos, subscriber.retainAsPublished && message.retain, subscriber, commit);
  }

  #closeIfBehind(session: MqttSession): boolean {
    const { limits } = this.#parts;
    const { bytes } = session.outbox;
    if (bytes < session.bytesExemptFromLimit) session.bytesExemptFromLimit = bytes;
    if (bytes - session.bytesExemptFromLimit <= limits.maxUnsentBytes) return false;
    session.connection?.refuse({ code: Reason.quotaExceeded, message: refusals.notReading(limits) });
    return true;
  }

  /** A full queue loses its newest messages. Refusing their publishers would let one absent client stop a fleet. */
  #makeRoom(session: MqttSession, bytes: number): boolean {
    if (this.#queueFault(session, bytes)) this.#sessions.dropExpired();
    const fault = this.#queueFault(session, bytes);
    if (fault) this.#parts.problems.report(session.clientId, fault);
    else this.#sessions.queuedBytes += bytes;
    return !fault;
  }

  #queueFault({ outbox }: MqttSession, bytes: number): string | undefined {
    const { limits } = this.#parts;
    if (outbox.length >= limits.maxQueuedMessages) return refusals.queueLength(limits);
    return this.#sessions.queuedBytes + bytes > limits.maxQueuedBytes ? refusals.queueBytes(limits) : undefined;
  }
}
