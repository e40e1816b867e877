import { LRUCache } from "lru-cache";
import type { Digest } from "../../shared/analysis/compare/digest.ts";
import type { Span } from "../../shared/analysis/span.ts";
import type { Session } from "../../shared/api/sessions.ts";
import { sessionPath } from "../../shared/protocol/topics.ts";

/** About 10 MB. */
const MAX_FIGURES = 200_000;

const figuresIn = (digest: Digest): number => 10 + digest.zones.size;

/** Keeps what comparisons have measured, so that a baseline's frames are read once and not for each candidate. */
export class DigestCache {
  readonly #digests = new LRUCache<string, Digest>({ maxSize: MAX_FIGURES, sizeCalculation: figuresIn });

  async get(session: Session, spans: Span[], measure: () => Promise<Digest>): Promise<Digest> {
    // A session that has gained or lost a message has another key.
    const key = JSON.stringify([sessionPath(session), session.startedAt, session.messages, session.bytes, spans]);
    const digest = this.#digests.get(key) ?? (await measure());
    this.#digests.set(key, digest);
    return digest;
  }
}
