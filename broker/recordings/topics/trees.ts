import type { Core } from "../../feature.ts";
import { inTurns } from "../turns.ts";
import { TopicTree } from "./tree.ts";

/** With no reader for this long, the trees are dropped and live messages cost nothing again. */
const IDLE_MS = 60_000;
/** The least time between two rebuilds for messages that retention or a deletion has removed. */
const REBUILD_MS = 10_000;

/** The live topic tree, kept up only while someone looks at it, and the last past one that was asked for. */
export class Trees {
  readonly #store: Core["store"];
  readonly #idle = setTimeout(() => this.forget(), IDLE_MS).unref();
  #live?: { tree: TopicTree; ready: Promise<TopicTree>; builtAt: number };
  #past?: { at: number; tree: Promise<TopicTree> };
  /** The most messages that the store has held since the live tree was built. */
  #mostMessages = 0;

  constructor({ store, recorder }: Core) {
    this.#store = store;
    recorder.onRecord(({ message }) => this.#live?.tree.countLive(message));
  }

  /** For when the recording has changed other than by live messages. */
  forget(): void {
    this.#live = undefined;
    this.#past = undefined;
  }

  live(): Promise<TopicTree> {
    this.#idle.refresh();
    const { messages } = this.#store.usage();
    const shrunk = messages < this.#mostMessages && Date.now() - (this.#live?.builtAt ?? 0) > REBUILD_MS;
    if (!this.#live || shrunk) {
      const tree = new TopicTree();
      this.#mostMessages = 0;
      this.#live = { tree, ready: this.#fill(tree), builtAt: Date.now() };
      this.#live.ready.catch(() => this.forget());
    }
    this.#mostMessages = Math.max(this.#mostMessages, messages);
    return this.#live.ready;
  }

  at(time: number): Promise<TopicTree> {
    if (this.#past?.at !== time) {
      this.#past = { at: time, tree: this.#showLatest(new TopicTree(), time) };
      this.#past.tree.catch(() => this.forget());
    }
    return this.#past.tree;
  }

  /** The totals are asked for in the same turn as live counting begins, so that each message counts once. */
  async #fill(tree: TopicTree): Promise<TopicTree> {
    await Promise.all([this.#count(tree), this.#showLatest(tree)]);
    return tree;
  }

  async #count(tree: TopicTree): Promise<void> {
    for await (const batch of inTurns([await this.#store.topics()])) for (const totals of batch) tree.count(totals);
  }

  async #showLatest(tree: TopicTree, time?: number): Promise<TopicTree> {
    for await (const batch of inTurns(this.#store.latest(undefined, time)))
      for (const message of batch) tree.show(message);
    return tree;
  }
}
