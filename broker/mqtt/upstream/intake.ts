import type { Publish } from "../../../shared/protocol/message.ts";
import { parseTopic } from "../../../shared/protocol/topics.ts";
import type { Table } from "../../store/store.ts";
import type { Broker, BrokerParts } from "../broker.ts";
import { refusals } from "../refusals.ts";
import { fingerprint } from "./fingerprint.ts";
import { ReplayCopies } from "./replay-copies.ts";
import { TOO_LARGE_TOPIC } from "./size-filter.ts";

/** How many of a topic's recorded messages are searched for a retained one, since unretained ones may follow it. */
const RECENT_MESSAGES = 200;

export const isDownTopic = (topic: string): boolean => parseTopic(topic)?.way === "down";

/** Decides which deliveries from the other broker are new, and hands those to the console's broker. */
export class Intake {
  readonly replayCopies = new ReplayCopies();
  readonly #parts: BrokerParts & { broker: Broker };
  readonly #isEcho: (message: Publish) => boolean;
  /** The fingerprint of each QoS 2 message that is stored and not yet released, by message id. */
  readonly #unreleased = new Map<number, string>();
  readonly #table: Table<string>;
  #name = "";
  #resumed = false;

  /** `isEcho` is asked once about each live message on a `down` topic. */
  constructor(parts: BrokerParts & { broker: Broker }, isEcho: (message: Publish) => boolean) {
    this.#parts = parts;
    this.#isEcho = isEcho;
    this.#table = parts.store.table("upstream-unreleased");
  }

  async load(): Promise<void> {
    for (const [messageId, print] of await this.#table.list()) this.#unreleased.set(Number(messageId), print);
  }

  /** Call this at each CONNACK. `resumed` means that the broker kept the console's session. */
  begin(name: string, resumed: boolean): void {
    this.#name = name;
    this.#resumed = resumed;
    if (!resumed) for (const messageId of this.#unreleased.keys()) this.release(messageId);
  }

  /** Whether a retained message that the broker had in store is one that the console already has. */
  async isOldNews(seed: Publish): Promise<boolean> {
    const { store, broker } = this.#parts;
    // The console is the only writer of its `down` topics, so its own retained message wins.
    if (isDownTopic(seed.topic) && (await broker.retained(seed.topic)).length > 0) return true;
    // A resumed session missed nothing at QoS 1 or 2, so any recent match is old. Otherwise only the latest counts.
    const limit = this.#resumed && seed.qos > 0 ? RECENT_MESSAGES : 1;
    for await (const batch of store.messages({ filter: seed.topic, liveOnly: true, newestFirst: true, limit })) {
      for (const { payload, retain } of batch) {
        if (Buffer.compare(payload, seed.payload) === 0) return true;
        // A recorded retained message replaced all before it in the broker's store, so stop searching.
        if (retain) return false;
      }
    }
    return false;
  }

  /** The message is stored once the store's next commit is. With `hasOwnFlag`, it is live even if flagged retained. */
  take(message: Publish, hasOwnFlag: boolean, messageId = 0): void {
    if (message.qos === 2) {
      // The content is compared too: a broker that was killed may use an id again without having released it.
      const print = fingerprint(message);
      if (this.#unreleased.get(messageId) === print) return;
      this.#unreleased.set(messageId, print);
      this.#table.put(`${messageId}`, print);
    }
    const { problems, limits } = this.#parts;
    if (message.topic === TOO_LARGE_TOPIC) {
      return void problems.report(Buffer.from(message.payload).toString(), refusals.upstreamSize(limits));
    }
    const isSeed = message.retain && !hasOwnFlag;
    if (!isSeed && isDownTopic(message.topic) && this.#isEcho(message)) return;
    const replayed = this.replayCopies.take(message);
    this.#parts.broker.relay(message, { via: isSeed ? "seed" : "upstream", name: this.#name, hasOwnFlag, replayed });
  }

  release(messageId: number): void {
    if (this.#unreleased.delete(messageId)) this.#table.delete(`${messageId}`);
  }
}
