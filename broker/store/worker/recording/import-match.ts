import { hash } from "node:crypto";
import { firstIndex } from "../../../../shared/timeline/track.ts";
import type { BlockRecord } from "../../block.ts";
import { Pace } from "../pace.ts";
import type { Database } from "../sqlite/database.ts";
import { chunksOfTopics, holdsAny, loadChunk, type TopicChunk, type TopicRange, topicHash } from "./chunks.ts";
import type { Extent } from "./generation.ts";
import { IdSet } from "./id-set.ts";

/** This is more than one segment holds, so a file in order of time reads each chunk only once. */
const MAX_CANDIDATES = 400_000;
const SHORT_PAYLOAD_BYTES = 48;

interface Candidate {
  id: number;
  time: number;
}

function keyOf({ address, payload }: BlockRecord, slot: number): string {
  const content = payload.length <= SHORT_PAYLOAD_BYTES ? payload.toString("latin1") : hash("sha256", payload, "hex");
  return hash("sha1", `${slot} ${payload.length} ${content}${address.topic}`, "binary");
}

/** Finds stored messages that have the same topic and payload as imported ones, and a time within a tolerance. */
class Search {
  readonly #db: Database;
  /** The segments from this one on were written after the import began. */
  readonly #endSegment: number;
  readonly #spent: IdSet;
  readonly #toleranceMs: number;
  /** By content and slot of time, each list in order of time. */
  readonly #candidates = new Map<string, Candidate[]>();
  readonly #loadedChunks = new Set<number>();
  #count = 0;

  constructor(db: Database, endSegment: number, spent: IdSet, toleranceMs: number) {
    this.#db = db;
    this.#endSegment = endSegment;
    this.#spent = spent;
    this.#toleranceMs = toleranceMs;
  }

  /** Takes out of `unknown` each record for which it finds a stored message. */
  async match(unknown: Set<BlockRecord>): Promise<void> {
    const pace = new Pace();
    const settle = async (): Promise<void> => {
      for (const [i, record] of (this.#count > 0 ? [...unknown] : []).entries()) {
        if (this.#spend(record)) unknown.delete(record);
        if (i % 200 === 0) await pace.rest();
      }
    };
    for await (const chunk of this.#chunksFor([...unknown], pace)) {
      if (this.#loadedChunks.has(chunk.id)) continue;
      if (this.#count > MAX_CANDIDATES) {
        await settle();
        this.#candidates.clear();
        this.#loadedChunks.clear();
        this.#count = 0;
      }
      this.#loadedChunks.add(chunk.id);
      for (const [i, record] of loadChunk(this.#db, chunk.id).entries()) {
        if (!this.#spent.has(record.id)) this.#offer(record);
        if (i % 200 === 0) await pace.rest();
      }
    }
    await settle();
  }

  async *#chunksFor(records: BlockRecord[], pace: Pace): AsyncGenerator<TopicChunk> {
    const slackMs = this.#toleranceMs;
    const times = Float64Array.from(records, (record) => record.time).sort();
    const holdsATime = ({ fromTime, toTime }: Extent): boolean =>
      (times[firstIndex(times, (time) => time >= fromTime - slackMs)] ?? Infinity) <= toTime + slackMs;
    // Only live messages are matched by nearness. Two imported files may well meet within a run of equal messages.
    const segments = this.#db.all<Extent & { id: number }>(
      "SELECT * FROM segments WHERE id < ? AND id % 2 <= ? AND toTime >= ? AND fromTime <= ?",
      ...[this.#endSegment, slackMs > 0 ? 0 : 1, (times[0] ?? 0) - slackMs, (times.at(-1) ?? 0) + slackMs],
    );
    if (segments.length === 0) return;
    const topics = (records[0]?.block.addresses ?? []).map((address) => address.topic).sort();
    const hashes = new Set(topics.map(topicHash));
    const range: TopicRange = [topics[0] ?? "", topics.at(-1) ?? ""];
    for (const { id } of segments.filter(holdsATime)) {
      const next = (after?: TopicChunk): TopicChunk[] => chunksOfTopics(this.#db, id, range, after);
      for (let page = next(); page.length > 0; page = next(page.at(-1))) {
        yield* page.filter((chunk) => holdsATime(chunk) && holdsAny(chunk, hashes));
        await pace.rest();
      }
    }
  }

  /** A slot is twice the tolerance, so that all times near a given one lie in at most two slots. */
  #slotOf(time: number): number {
    return this.#toleranceMs > 0 ? Math.floor(time / (2 * this.#toleranceMs)) : time;
  }

  #offer(record: BlockRecord): void {
    const { id, time } = record;
    const key = keyOf(record, this.#slotOf(time));
    const list = this.#candidates.get(key);
    if (!list) this.#candidates.set(key, [{ id, time }]);
    list?.splice(
      firstIndex(list, (other) => other.time > time),
      0,
      { id, time },
    );
    this.#count++;
  }

  /** Uses up a stored match for a record. It takes the earliest, which leaves the most for later records. */
  #spend(record: BlockRecord): boolean {
    const [from, to] = [record.time - this.#toleranceMs, record.time + this.#toleranceMs];
    for (let slot = this.#slotOf(from); slot <= this.#slotOf(to); slot++) {
      const key = keyOf(record, slot);
      const list = this.#candidates.get(key) ?? [];
      const at = firstIndex(list, ({ time }) => time >= from);
      while ((list[at]?.time ?? Infinity) <= to) {
        const { id } = (from === to ? list.pop() : list.splice(at, 1)[0]) as Candidate;
        this.#count--;
        if (list.length === 0) this.#candidates.delete(key);
        if (this.#spent.add(id)) return true;
      }
    }
    return false;
  }
}

/**
 * Tells which messages of one import the recording already has: those with the same time, topic and payload, and then
 * those within `nearMs` of an equal live one. Each stored message matches only one imported one, so a file with three
 * identical messages adds one to a recording that has two.
 */
export class ImportMatch {
  readonly #searches: Search[];

  constructor(db: Database, endSegment: number, nearMs = 0) {
    const spent = new IdSet();
    this.#searches = [...new Set([0, nearMs])].map((toleranceMs) => new Search(db, endSegment, spent, toleranceMs));
  }

  /** Resolves to a byte for each record: 1 if it is already stored. */
  async match(records: BlockRecord[]): Promise<Uint8Array> {
    const unknown = new Set(records);
    for (const search of this.#searches) if (unknown.size > 0) await search.match(unknown);
    return Uint8Array.from(records, (record) => (unknown.has(record) ? 0 : 1));
  }
}
