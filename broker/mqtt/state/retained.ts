import type { Publish } from "../../../shared/protocol/message.ts";
import type { Table } from "../../store/store.ts";
import { copyToKeep, keptBytes } from "./kept-message.ts";
import { TopicTree } from "./topic-tree.ts";

/** The retained message of each topic, in memory and written through to a table. */
export class Retained {
  readonly #table: Table<Publish>;
  readonly #tree = new TopicTree<Publish>();
  #bytes = 0;

  constructor(table: Table<Publish>) {
    this.#table = table;
  }

  async load(): Promise<void> {
    for (const [topic, message] of await this.#table.list()) {
      this.#tree.set(topic, copyToKeep(message));
      this.#bytes += keptBytes(message);
    }
  }

  has(topic: string): boolean {
    return this.#tree.get(topic) !== undefined;
  }

  matching(filter: string): Publish[] {
    return this.#tree.matchedBy(filter);
  }

  /** A message that takes no more room than the one it replaces always fits. */
  fits(message: Publish, maxBytes: number): boolean {
    const growth = this.#growth(message);
    return growth <= 0 || this.#bytes + growth <= maxBytes;
  }

  /** An empty payload deletes [MQTT-3.3.1-10]. */
  set(message: Publish): void {
    this.#bytes += this.#growth(message);
    if (message.payload.length > 0) {
      const kept = copyToKeep(message);
      this.#tree.set(message.topic, kept);
      this.#table.put(message.topic, kept);
    } else {
      this.#tree.delete(message.topic);
      this.#table.delete(message.topic);
    }
  }

  #growth(message: Publish): number {
    const old = this.#tree.get(message.topic);
    return (message.payload.length > 0 ? keptBytes(message) : 0) - (old ? keptBytes(old) : 0);
  }
}
