import { setTimeout } from "node:timers/promises";
import { topicMatcher } from "../../shared/protocol/filters.ts";
import { isPlaytwinTopic } from "../../shared/protocol/topics.ts";
import type { Kept, Now } from "./state/kept-message.ts";
import { isForSubscription } from "./state/retained.ts";
import type { MqttSession } from "./state/session.ts";
import type { Shelf } from "./state/shelf.ts";
import type { Subscription } from "./wire/packets.ts";

/** The shelf is read no faster than the client takes it. */
const AHEAD_BYTES = 1024 * 1024;
const WAIT_MS = 20;

/** Sends new subscriptions the retained messages that are only on disk (the shelf), which takes a while. */
export class ShelvedDeliveries {
  readonly #shelf: Shelf;
  readonly #now: Now;
  /** For each delivery under way, the topics that its client has had since it subscribed. */
  readonly #running = new Map<MqttSession, Set<Set<string>>>();

  constructor(shelf: Shelf, now: Now) {
    this.#now = now;
    this.#shelf = shelf;
  }

  /** Call this for each message that a session is sent, so that an older value from the shelf never follows it. */
  noteSent(session: MqttSession, topic: string): void {
    if (this.#running.size === 0 || !isPlaytwinTopic(topic)) return;
    for (const sent of this.#running.get(session) ?? []) sent.add(topic);
  }

  /** `sent` are the messages already sent from memory. `send` is called with each other one, and its subscription. */
  start(
    session: MqttSession,
    subscriptions: Subscription[],
    sent: Iterable<Kept>,
    send: (message: Kept, subscription: Subscription) => void,
  ): void {
    const wanted = subscriptions.filter(({ topic }) => this.#shelf.mayMatch(topic)).sort((a, b) => b.qos - a.qos);
    if (wanted.length === 0) return;
    const topics = new Set(Array.from(sent, ({ topic }) => topic));
    const running = this.#running.get(session) ?? new Set();
    this.#running.set(session, running.add(topics));
    this.#deliver(session, wanted, topics, send)
      // The store has closed.
      .catch(() => {})
      .finally(() => {
        running.delete(topics);
        if (running.size === 0) this.#running.delete(session);
      });
  }

  async #deliver(
    session: MqttSession,
    wanted: Subscription[],
    sent: Set<string>,
    send: (message: Kept, subscription: Subscription) => void,
  ): Promise<void> {
    const { connection, outbox, clientId } = session;
    const earlier: ((message: Kept) => boolean)[] = [];
    for (const subscription of wanted) {
      const { topic: filter } = subscription;
      const matches = topicMatcher(filter);
      const wants = (message: Kept): boolean =>
        matches(message.topic) && isForSubscription(message, subscription, clientId, this.#now);
      const goesOn = (): boolean => session.connection === connection && session.subscriptions.has(filter);
      for await (const page of this.#shelf.matching(filter)) {
        for (const message of page) {
          while (goesOn() && outbox.bytes > AHEAD_BYTES) await setTimeout(WAIT_MS, undefined, { ref: false });
          const isNew = !sent.has(message.topic) && !earlier.some((wanted) => wanted(message));
          if (goesOn() && isNew && wants(message)) send(message, subscription);
        }
        if (!goesOn()) break;
      }
      earlier.push(wants);
    }
  }
}
