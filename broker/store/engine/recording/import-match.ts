import { hash } from "node:crypto";
import { firstIndex } from "../../../../shared/timeline/track.ts";
import type { BlockRecord } from "../../block.ts";
import { Pace } from "../pace.ts";
import type { Database } from "../sqlite/database.ts";
import { chunksOfTopics, holdsAny, loadChunk, type TopicChunk, topicHash } from "./chunks.ts";
import type { Extent } from "./generation.ts";

/** More than one segment holds, so that a file in order of time makes each chunk be read once. */
const MAX_CANDIDATES = 400_000;
const IDS_PER_PAGE = 65_536;
const SHORT_PAYLOAD_BYTES = 48;

function identityOf({ time, address, payload }: BlockRecord): string {
  const content = payload.length <= SHORT_PAYLOAD_BYTES ? payload.toString("latin1") : hash("sha256", payload, "hex");
  return hash("sha1", `${time} ${payload.length} ${content}${address.topic}`, "binary");
}

/**
 * Tells which messages of one import the recording already has. Each stored message answers for one imported one
 * with the same time, topic and payload, which is what makes the ordinal among identical ones part of the identity.
 */
export class ImportMatch {
  readonly #db: Database;
  /** The segments from this one on were written after the import began. */
  readonly #endSegment: number;
  /** The ids of stored messages, by identity. */
  readonly #candidates = new Map<string, number[]>();
  readonly #loadedChunks = new Set<number>();
  /** A bit for each stored message that has answered. */
  readonly #spent = new Map<number, Uint8Array>();

  constructor(db: Database, endSegment: number) {
    this.#db = db;
    this.#endSegment = endSegment;
  }

  /** 1 for each record that is already stored. */
  async match(records: BlockRecord[]): Promise<Uint8Array> {
    const known = new Uint8Array(records.length);
    const pace = new Pace();
    const identities: string[] = [];
    const settle = async (): Promise<void> => {
      if (this.#candidates.size === 0) return;
      for (const [i, record] of records.entries()) {
        identities[i] ??= identityOf(record);
        if (!known[i] && this.#spend(identities[i])) known[i] = 1;
        if (i % 200 === 0) await pace.rest();
      }
    };
    for (const chunk of this.#chunksFor(records)) {
      if (this.#loadedChunks.has(chunk.id)) continue;
      if (this.#candidates.size > MAX_CANDIDATES) {
        await settle();
        this.#candidates.clear();
        this.#loadedChunks.clear();
      }
      this.#loadedChunks.add(chunk.id);
      for (const [i, record] of loadChunk(this.#db, chunk.id).entries()) {
        if (!this.#isSpent(record.id)) this.#offer(identityOf(record), record.id);
        if (i % 200 === 0) await pace.rest();
      }
    }
    await settle();
    return known;
  }

  *#chunksFor(records: BlockRecord[]): Generator<TopicChunk> {
    const times = Float64Array.from(records, (record) => record.time).sort();
    const holdsATime = ({ fromTime, toTime }: Extent): boolean =>
      (times[firstIndex(times, (time) => time >= fromTime)] ?? Infinity) <= toTime;
    const segments = this.#db.all<Extent & { id: number }>(
      "SELECT * FROM segments WHERE id < ? AND toTime >= ? AND fromTime <= ?",
      ...[this.#endSegment, times[0] ?? 0, times.at(-1) ?? 0],
    );
    if (segments.length === 0) return;
    const topics = (records[0]?.block.addresses ?? []).map((address) => address.topic).sort();
    const hashes = new Set(topics.map(topicHash));
    for (const segment of segments.filter(holdsATime)) {
      const chunks = chunksOfTopics(this.#db, segment.id, [topics[0] ?? "", topics.at(-1) ?? ""]);
      yield* chunks.filter((chunk) => holdsATime(chunk) && holdsAny(chunk, hashes));
    }
  }

  #offer(identity: string, id: number): void {
    if (!this.#candidates.get(identity)?.push(id)) this.#candidates.set(identity, [id]);
  }

  #spend(identity: string): boolean {
    const ids = this.#candidates.get(identity);
    const id = ids?.pop();
    if (id === undefined) return false;
    if (ids?.length === 0) this.#candidates.delete(identity);
    const page = Math.floor(id / IDS_PER_PAGE);
    const bits = this.#spent.get(page) ?? new Uint8Array(IDS_PER_PAGE / 8);
    const at = (id % IDS_PER_PAGE) >> 3;
    bits[at] = (bits[at] ?? 0) | (1 << (id % 8));
    this.#spent.set(page, bits);
    return true;
  }

  #isSpent(id: number): boolean {
    const byte = this.#spent.get(Math.floor(id / IDS_PER_PAGE))?.[(id % IDS_PER_PAGE) >> 3] ?? 0;
    return (byte & (1 << (id % 8))) !== 0;
  }
}
