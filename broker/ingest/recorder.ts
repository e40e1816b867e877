import type { Publish, StoredMessage } from "../../shared/protocol/message.ts";
import type { Problems } from "../problems.ts";
import type { Reading, Store } from "../store/store.ts";
import type { Stamper } from "./stamper.ts";

/** Where a live message came from. A `seed` is an upstream delivery flagged retained: old news that only sets state. */
export interface Source {
  via: "client" | "console" | "upstream" | "seed";
  /** The client id, operator or upstream address. */
  name: string;
  /** The will of a connection that ended when the console crashed. It belongs to that moment, not to now. */
  overdue?: boolean;
}

export interface Recorded {
  message: StoredMessage;
  /** Given for a readable `up` message. */
  reading?: Reading;
  source: Source;
}

/** The one way into the recording for live messages, whoever publishes them. */
export class Recorder {
  readonly #store: Store;
  readonly #stamper: Stamper;
  readonly #problems: Problems;
  readonly #listeners: ((recorded: Recorded) => void)[] = [];
  #lastTime = 0;

  constructor(store: Store, stamper: Stamper, problems: Problems) {
    this.#store = store;
    this.#stamper = stamper;
    this.#problems = problems;
  }

  /** Stamps and appends a message. Acknowledge it only after `store.committed()`. */
  record({ topic, qos, retain, payload }: Publish, source: Source): StoredMessage {
    // Arrival times never go back, even if the wall clock does.
    this.#lastTime = Math.max(this.#lastTime, Date.now());
    const message: StoredMessage = { id: 0, time: this.#lastTime, topic, qos, retain, payload };
    const { reading, fault } = this.#stamper.stamp(message, source.overdue);
    if (fault) this.#problems.report(topic, fault);
    message.id = this.#store.append(message, reading);
    const recorded = { message, reading, source };
    for (const listener of this.#listeners) listener(recorded);
    return message;
  }

  /**
   * Listeners run for every live message, in order and before its commit, so what they write to a table is
   * committed with it. They must be quick, must not throw, and must not publish before they have returned.
   */
  onRecord(listener: (recorded: Recorded) => void): void {
    this.#listeners.push(listener);
  }
}
