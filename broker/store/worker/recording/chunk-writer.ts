import { isGzip } from "../../../../shared/protocol/payload.ts";
import { kindNamed } from "../../../../shared/protocol/registry.ts";
import { type BlockRecord, BlockWriter } from "../../block.ts";
import type { Steps } from "../pace.ts";
import { type Database, keyBytes } from "../sqlite/database.ts";
import type { Bundle } from "./bundles.ts";
import { CHUNK_BYTES, chunkKind, hashBytes, tiers, topicHash } from "./chunks.ts";
import { compress, effortFor } from "./compression.ts";
import { emptyExtent, extend, type Generation, type Stream } from "./generation.ts";

/** A bundle is written again only if that takes it below this share of its size. */
const REWRITTEN_SHARE = 0.9;

const orNull = (bound: number): number | null => (Number.isFinite(bound) ? bound : null);

/** The columns for a session's chunk. `baseT` is the time of its first message that stands alone. */
function sessionSpan(records: BlockRecord[]): (number | null)[] {
  let [fromT, toT, baseT, fromSeq, toSeq] = [Infinity, -Infinity, Infinity, Infinity, -Infinity];
  for (const record of records) {
    fromT = Math.min(fromT, record.t, record.fromT);
    toT = Math.max(toT, record.t, record.toT);
    if (!record.counts) continue;
    if (record.standsAlone) baseT = Math.min(baseT, record.fromT);
    if (record.seq < fromSeq) fromSeq = record.seq;
    if (record.seq > toSeq) toSeq = record.seq;
  }
  return [fromT, toT, baseT, fromSeq, toSeq].map(orNull);
}

/** In gzipped payloads a second pass finds only their headers, which a busy console has no time for. */
function isMostlyGzip(records: BlockRecord[], bytes: number): boolean {
  let gzipBytes = 0;
  for (const { payload } of records) if (isGzip(payload)) gzipBytes += payload.length;
  return gzipBytes > 0.75 * bytes;
}

interface ChunkPlace {
  id: number | null;
  segment: number;
  storedAt: number;
  bytes: number;
}

/** Writes the row by which a chunk is found, and returns its id. The records are in order of topic. */
export function listChunk(db: Database, place: ChunkPlace, records: BlockRecord[], session?: string): number {
  const extent = emptyExtent();
  const hashes: number[] = [];
  let topic: string | undefined;
  for (const record of records) {
    extend(extent, record);
    if (record.address.topic !== topic) hashes.push(topicHash(record.address.topic));
    topic = record.address.topic;
  }
  const kind = session === undefined ? null : chunkKind(topic ?? "");
  const tier = kind === null ? tiers.ordinary : tiers[kindNamed(kind)?.tier ?? "outline"];
  const span = session === undefined ? [null, null, null, null, null] : sessionSpan(records);
  if (session !== undefined) {
    const ms = (span[1] ?? 0) - (span[0] ?? 0);
    db.run("INSERT INTO reach VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET ms = ?3 WHERE ms < ?3", session, kind, ms);
  }
  return db.run(
    "INSERT INTO chunks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    ...[place.id, place.segment, tier, place.storedAt, records.length, place.bytes],
    ...[extent.fromTime, extent.toTime, extent.firstId, extent.lastId],
    ...[session ?? null, kind, ...span],
    ...[keyBytes(topic ?? ""), hashBytes(hashes)],
  );
}

/**
 * Writes streams, which are in order of topic, as the chunks of one segment. While `isBehind`, it does not compress.
 * While `leavesBundles`, it keeps bundles as they are without trying to compress them.
 */
export function* writeChunks(
  db: Database,
  segment: number,
  generation: Generation,
  streams: Stream[],
  isBehind = () => false,
  leavesBundles = () => false,
): Steps {
  const { storedAt, bundles } = generation;
  const block = new BlockWriter();
  let records: BlockRecord[] = [];
  let bytes = 0;

  function pack(session?: string): Buffer {
    for (const record of records) block.copy(record);
    const isSkipped = isBehind() || (session !== undefined && kindNamed(records[0]?.kind ?? null)?.compressed);
    const usual = session !== undefined && isMostlyGzip(records, block.bytes) ? "none" : "quick";
    const effort = isSkipped ? "none" : effortFor(generation, block.bytes, usual);
    return compress(block.finishInPlace(), effort);
  }

  /** The data that replaces a bundle on disk, or undefined if the bundle stays. */
  function repack(bundle: Bundle, session?: string): Buffer | undefined {
    if (records[0]?.block.isAmended) return pack(session);
    const data = leavesBundles() ? undefined : pack(session);
    return data && data.length < REWRITTEN_SHARE * bundle.bytes ? data : undefined;
  }

  function* cut({ session }: Stream, bundle?: Bundle): Steps {
    if (records.length === 0) return;
    const data = bundle ? repack(bundle, session) : pack(session);
    const id = listChunk(
      db,
      { id: null, segment, storedAt, bytes: data?.length ?? bundle?.bytes ?? 0 },
      records,
      session,
    );
    if (data) db.run("INSERT INTO chunkData VALUES (?, ?)", id, data);
    [records, bytes] = [[], 0];
    yield;
  }

  for (const [i, stream] of streams.entries()) {
    for (let at = 0; at < stream.records.length; ) {
      const record = stream.records[at] as BlockRecord;
      const bundle = bundles.get(record.id);
      at += bundle?.messages ?? 1;
      if (bundle) {
        yield* cut(stream);
        records = stream.records.slice(at - bundle.messages, at);
        yield* cut(stream, bundle);
      } else {
        records.push(record);
        bytes += record.bytes;
        if (bytes >= CHUNK_BYTES) yield* cut(stream);
      }
    }
    const next = streams[i + 1];
    const sharesChunk = next && next.session === undefined && stream.session === undefined;
    if (!sharesChunk) yield* cut(stream);
  }
}
