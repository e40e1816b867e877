import { LRUCache } from "lru-cache";
import type { Last, LastMessages } from "./last-messages.ts";
import type { Payloads } from "./payloads/payloads.ts";
import { HEAD_BYTES } from "./preview.ts";
import type { TopicNode } from "./topic-node.ts";

/** So many payloads are read between two looks at the clock. */
const TOPICS_AT_ONCE = 200;
/** The results of this many searches are kept, since several people may be searching at once. */
const KEPT_SEARCHES = 4;

type Results = Map<string, { id: number; found: boolean }>;

/** Searches last payloads whole, inside gzip and decoded. It keeps no payload, only whether each had the text. */
export class DeepSearch {
  readonly #payloads: Payloads;
  readonly #kept = new WeakMap<LastMessages, LRUCache<string, Results>>();

  constructor(payloads: Payloads) {
    this.#payloads = payloads;
  }

  /** Whether there is more to a payload than its head shows. */
  isNeededFor(last?: Last): boolean {
    if (!last) return false;
    if (last.bytes > HEAD_BYTES || last.head.startsWith("\x1f\x8b")) return true;
    return this.#payloads.mayDecode(last, Buffer.from(last.head.slice(0, 1), "latin1"));
  }

  /** Reads until the deadline: first the topics that it has never searched, then those that have a newer message. */
  async search(lasts: LastMessages, nodes: TopicNode[], pattern: RegExp, deadline: number): Promise<Results> {
    const results = this.#resultsOf(lasts, pattern.source);
    const due = [
      ...nodes.filter(({ topic }) => !results.has(topic)),
      ...nodes.filter(({ topic }) => results.has(topic) && results.get(topic)?.id !== lasts.of(topic)?.id),
    ];
    while (due.length > 0) {
      const some = due.splice(0, TOPICS_AT_ONCE);
      for await (const batch of this.#payloads.search(lasts.whole(some), pattern)) {
        for (const [{ topic, id }, found] of batch) results.set(topic, { id, found });
      }
      // Retention may have removed it since its head was read.
      for (const { topic } of some) if (!results.has(topic)) results.set(topic, { id: -1, found: false });
      if (performance.now() >= deadline) break;
    }
    return results;
  }

  #resultsOf(lasts: LastMessages, search: string): Results {
    const searches =
      this.#kept.get(lasts) ?? new LRUCache<string, Results>({ max: KEPT_SEARCHES, memoMethod: () => new Map() });
    this.#kept.set(lasts, searches);
    return searches.memo(search);
  }
}
