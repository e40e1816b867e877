import { crc32 } from "node:zlib";
import { isUpKind } from "../../../../shared/protocol/registry.ts";
import { type BlockRecord, readBlock } from "../../block.ts";
import { DamageError, isDamage, readStored, verify } from "../damage/checks.ts";
import { afterPrefix, type Database, keyBytes } from "../sqlite/database.ts";
import { decompress } from "./compression.ts";
import type { Extent } from "./generation.ts";

// A generation is compacted into two segments, one of live messages and one of imported ones. A segment's messages
// are sorted by topic and cut into chunks. A chunk holds one kind of one session, or a run of ordinary topics.

/** Small enough that a seek or one topic's history reads little else, and large enough to compress well. */
export const CHUNK_BYTES = 48 * 1024;

export const segmentOf = (generation: number, imported = false): number => 2 * generation + Number(imported);

/**
 * The order in which retention removes chunks. `inForce` ones go only once they are outdated, and `reported` ones only
 * when they exceed their share of the store.
 */
export const tiers = { detail: 0, ordinary: 1, outline: 2, inForce: 3, reported: 4 };

export const topicHash = (topic: string): number => crc32(topic);

export const hashBytes = (hashes: number[]): Uint8Array => new Uint8Array(Uint32Array.from(hashes).buffer);

export interface TopicChunk extends Extent {
  id: number;
  session: string | null;
  fromT: number;
  toT: number;
  lastTopic: ArrayBuffer;
  /** A u32 for each of its topics. */
  topicHashes: ArrayBuffer;
}

export interface SessionChunk {
  id: number;
  fromT: number;
  toT: number;
  /** The time of its first message that stands alone. */
  baseT: number | null;
}

/** Topics in order of name, both ends included. */
export type TopicRange = [first: string, last: string];

/** A range that holds every topic that a filter matches. */
export function topicRange(filter = "#"): TopicRange {
  const wildcardAt = filter.search(/[#+]/);
  if (wildcardAt < 0) return [filter, filter];
  // "a/#" also matches "a".
  return [filter.slice(0, Math.max(0, wildcardAt - 1)), afterPrefix(filter.slice(0, wildcardAt))];
}

export const recordsIn = (data: ArrayBuffer): BlockRecord[] => readStored("A chunk", () => readBlock(decompress(data)));

/** A row of the journal, or a bundle. */
export interface BlockRow {
  generation: number;
  block: ArrayBuffer;
  checksum: number | null;
}

export function recordsOfRow({ generation, block, checksum }: BlockRow): BlockRecord[] {
  const records = readStored("The journal", () => readBlock(new Uint8Array(block)));
  verify("The journal", checksum, [`${generation}`, new Uint8Array(block)], () => records.map((one) => one.facts));
  return records;
}

/** A chunk's own data, or else its bundle, or neither. */
export type ChunkRow = BlockRow & { id: number; data: ArrayBuffer | null };

/** `ids` is a table with the column `value`. */
const selectData = (ids: string): string => `SELECT value AS id, data, generation, checksum, block
  FROM ${ids} LEFT JOIN chunkData ON chunkData.id = value
  LEFT JOIN chunks ON chunks.id = iif(chunkData.id IS NULL, value, NULL) LEFT JOIN bundles ON bundles.id = firstId`;
const [SELECT_ONE, SELECT_MANY] = [selectData("(SELECT ? AS value)"), selectData("json_each(?)")];

/** In one query, since each call into libsql is slow. */
export const readChunkRows = (db: Database, ids: number[]): ChunkRow[] => db.all(SELECT_MANY, JSON.stringify(ids));

/**
 * A chunk's records. Empty if it has been removed since it was listed, or is damaged. SQLite ends a transaction at
 * damage. `readAhead` is its row, if the caller has that already.
 */
export function loadChunk(db: Database, id: number, readAhead?: ChunkRow): BlockRecord[] {
  try {
    const row = readAhead ?? db.get<ChunkRow>(SELECT_ONE, id);
    if (row?.data) return recordsIn(row.data);
    if (row?.block) return recordsOfRow(row);
    if (db.get("SELECT 1 FROM chunks WHERE id = ?", id)) throw new DamageError("A chunk is missing");
    return [];
  } catch (error) {
    if (!isDamage(error)) throw error;
    db.damagedChunks.add(id);
    if (db.inTransaction) throw error;
    return [];
  }
}

export const PAGE_CHUNKS = 250;

/** What a session's chunk has as its kind, by the last level of its topic. */
export function chunkKind(topic: string): string {
  const level = topic.slice(topic.lastIndexOf("/") + 1);
  return isUpKind(level) ? level : "";
}

const OF_KIND = `id IN (SELECT id FROM chunks WHERE segment = ?1 AND kind = ?5
  UNION ALL SELECT id FROM chunks WHERE segment = ?1 AND kind IS NULL)`;

const isRare = (db: Database, segment: number, kind: string): boolean =>
  [kind, null].every(
    (one) =>
      !db.get(`SELECT 1 FROM chunks WHERE segment = ? AND kind IS ? LIMIT 1 OFFSET ${PAGE_CHUNKS}`, segment, one),
  );

/**
 * A page of a segment's chunks that may hold topics of a range: those that end in it, and the next one after it. With a
 * `kind`, sessions' chunks of other kinds may be left out.
 */
export function chunksOfTopics(
  db: Database,
  segment: number,
  [first, last]: TopicRange,
  after?: TopicChunk,
  kind?: string,
): TopicChunk[] {
  const kinds = kind !== undefined && isRare(db, segment, kind) ? [kind] : [];
  return db.all(
    `SELECT id, fromTime, toTime, firstId, lastId, session, fromT, toT, lastTopic, topicHashes FROM chunks
     WHERE ${kinds.length > 0 ? OF_KIND : "segment = ?1"} AND lastTopic BETWEEN ?2
       AND coalesce((SELECT min(lastTopic) FROM chunks WHERE segment = ?1 AND lastTopic > ?3), ?3)
       AND (lastTopic > ?2 OR id > ?4) ORDER BY lastTopic, id LIMIT ${PAGE_CHUNKS}`,
    segment,
    after ? new Uint8Array(after.lastTopic) : keyBytes(first),
    keyBytes(last),
    after?.id ?? -1,
    ...kinds,
  );
}

export const holdsAny = (chunk: TopicChunk, hashes: { has(hash: number): boolean }): boolean =>
  new Uint32Array(chunk.topicHashes).some((hash) => hashes.has(hash));

export function countInTier(db: Database, tier: number, messages: number, bytes: number): void {
  db.run(
    `INSERT INTO tiers VALUES (?1, ?2, ?3)
     ON CONFLICT DO UPDATE SET messages = messages + ?2, bytes = bytes + ?3`,
    tier,
    messages,
    bytes,
  );
}

/** Deletes a chunk. Its bundle stays if the journal still needs that. */
export function dropChunk(db: Database, id: number): void {
  db.run(
    "DELETE FROM bundles WHERE id = (SELECT firstId FROM chunks WHERE id = ?) AND generation <= (SELECT generation FROM progress)",
    id,
  );
  db.run("DELETE FROM chunks WHERE id = ?", id);
  db.run("DELETE FROM chunkData WHERE id = ?", id);
}
