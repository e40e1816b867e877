import { gunzipSync } from "node:zlib";
import { LRUCache } from "lru-cache";
import { kinds } from "../../../../shared/protocol/registry.ts";
import { readEntry } from "../../../../shared/timeline/entry.ts";
import { InForce } from "../../../../shared/timeline/in-force.ts";
import { type BlockRecord, BlockWriter, readBlock } from "../../block.ts";
import { loadChunk } from "../recording/chunks.ts";
import type { Database } from "../sqlite/database.ts";
import { inTrackOrder } from "./track-order.ts";

// A key of a keyed kind, such as a watch value, may have been set hours ago and never again. So that a seek need not
// read those hours twice, each stretch is reduced once to the messages that last set each key, and that is cached.

const MAX_REMEMBERED_BYTES = 8 * 1024 * 1024;
/** What a remembered record costs beside its bytes, roughly. */
const RECORD_OVERHEAD_BYTES = 512;
const RUN_RECORDS = 256;

/** These messages were within the console's limits when they arrived. */
const payloadOptions = { gunzip: (bytes: Uint8Array) => gunzipSync(bytes), maxJsonDepth: Infinity };

interface Keyed {
  record: BlockRecord;
  keys: string[];
}

function inForceAmong<T extends Keyed>(all: Iterable<T>): T[] {
  const inForce = new InForce<T>((a, b) => inTrackOrder(a.record, b.record));
  for (const one of all) inForce.add(one, one.keys, one.record.standsAlone);
  return [...inForce.items];
}

function digest(records: BlockRecord[]): Keyed[] {
  return inForceAmong(
    records.flatMap((record) => {
      if (!record.counts) return [];
      const { kind, value } = readEntry(record.toMessage(), payloadOptions);
      return { record, keys: kinds[kind].keys?.(value) ?? [] };
    }),
  );
}

const costOf = (keyed: Keyed[]): number =>
  keyed.reduce((sum, { record }) => sum + 2 * record.bytes + RECORD_OVERHEAD_BYTES, RECORD_OVERHEAD_BYTES);

/** Chunks never change, and their ids are never used again. */
const byChunk = new WeakMap<Database, LRUCache<number, Keyed[]>>();
/** The cache for runs of the journal, keyed by each run's last record. */
const byRun = new WeakMap<BlockRecord, Keyed[]>();

function digestOfChunk(db: Database, id: number): Keyed[] {
  const cache = byChunk.get(db) ?? new LRUCache({ maxSize: MAX_REMEMBERED_BYTES, sizeCalculation: costOf });
  byChunk.set(db, cache);
  const known = cache.get(id);
  if (known) return known;
  const found = digest(loadChunk(db, id));
  // The records are copied, or each would keep its whole chunk in memory.
  const writer = new BlockWriter();
  for (const { record } of found) writer.copy(record);
  const copies = readBlock(writer.finish()).map((record, i) => ({ record, keys: found[i]?.keys ?? [] }));
  cache.set(id, copies);
  return copies;
}

/** Of some chunks of one session and kind, those that hold the latest value of some key. */
export function chunksInForce(db: Database, ids: number[]): Set<number> {
  const all = ids.flatMap((id) => digestOfChunk(db, id).map((keyed) => ({ ...keyed, id })));
  return new Set(inForceAmong(all).map(({ id }) => id));
}

/** Collects the records of a keyed kind that end before a moment, and keeps those that are still in force at it. */
export class KeyedSieve {
  readonly #t: number;
  readonly #inForce = new InForce<BlockRecord>(inTrackOrder);

  constructor(t: number) {
    this.#t = t;
  }

  get inForce(): BlockRecord[] {
    return [...this.#inForce.items];
  }

  /** Adds a chunk that ends before the moment. */
  addChunk(db: Database, id: number): void {
    this.#add(digestOfChunk(db, id));
  }

  /** Adds the records that end before the moment, and yields the others, a few at a time. */
  *sift(records: BlockRecord[]): Generator<BlockRecord[]> {
    for (let at = 0; at < records.length; at += RUN_RECORDS) {
      const run = records.slice(at, at + RUN_RECORDS);
      const earlier = run.filter(({ toT }) => toT < this.#t);
      const last = earlier[RUN_RECORDS - 1];
      const keyed = (last && byRun.get(last)) ?? digest(earlier);
      if (last) byRun.set(last, keyed);
      this.#add(keyed);
      yield run.filter(({ toT }) => toT >= this.#t);
    }
  }

  #add(keyed: Keyed[]): void {
    for (const { record, keys } of keyed) this.#inForce.add(record, keys, record.standsAlone);
  }
}
