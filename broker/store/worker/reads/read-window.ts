import type { Range } from "../../../../shared/protocol/message.ts";
import { kinds, type UpKind, upKinds } from "../../../../shared/protocol/registry.ts";
import { type SessionKey, sessionPath, upTopic } from "../../../../shared/protocol/topics.ts";
import type { BlockRecord } from "../../block.ts";
import type { WindowQuery } from "../../store.ts";
import { Pace } from "../pace.ts";
import type { Parts } from "../parts.ts";
import { loadChunk, type SessionChunk, segmentOf } from "../recording/chunks.ts";
import type { Generation, Stream } from "../recording/generation.ts";
import { KeyedSieve } from "./keyed-records.ts";
import { inTrackOrder } from "./track-order.ts";

/** A session's chunks of a kind that reach from one time to another. */
const spanning = (from: string, to: string): string =>
  `session = ?1 AND kind = ?2 AND fromT BETWEEN ${from} - ?6 - 1 AND ${to} AND toT >= ${from} AND +segment < ?7`;

/**
 * The chunks that a window from ?4 to ?5 may need, given that its base is no earlier than ?3. Nor is it earlier than a
 * base in the last chunk that has one by then. The outer LIMIT makes SQLite work that out only once.
 */
const SELECT_CHUNKS = `SELECT id, fromT, toT, baseT FROM (
    SELECT max(?3, coalesce((
      SELECT baseT FROM chunks WHERE ${spanning("?3", "?4")} AND baseT <= ?4 ORDER BY fromT DESC LIMIT 1
    ), ?3)) AS leastT LIMIT 1
  ) CROSS JOIN chunks WHERE ${spanning("leastT", "?5")} ORDER BY fromT`;

/** What the journal holds of one kind of a session. */
export function recentStreams(journal: Parts["journal"], key: SessionKey, kind: UpKind): Stream[] {
  const [topic, session] = [upTopic(key, kind), sessionPath(key)];
  return journal.generations
    .flatMap((generation) => generation.streamsByTopic.get(topic) ?? [])
    .filter((stream) => stream.session === session);
}

/** `reachMs` is absent for a kind without chunks. */
function* recordsOfKind(
  { db, journal }: Parts,
  key: SessionKey,
  kind: UpKind,
  { from = -Infinity, to = Infinity }: Range,
  reachMs?: number,
) {
  const session = sessionPath(key);
  const endSegment = segmentOf(journal.generations[0]?.number ?? 0);
  const recent = recentStreams(journal, key, kind)
    .filter((stream) => stream.fromT <= Math.max(from, to))
    .map((stream) => stream.records);

  if (reachMs === undefined && recent.length === 0) return;

  /** The last record at or before `from` that stands alone. */
  let base: BlockRecord | undefined;
  const seekBase = (records: BlockRecord[]): void => {
    for (const record of records) {
      if (record.fromT > from || !record.counts || !record.standsAlone) continue;
      if (!base || inTrackOrder(record, base) > 0) base = record;
    }
  };
  const { flow, lastsMs = Infinity } = kinds[kind];
  const earliestT = from - lastsMs;
  const baseT = (): number => Math.max(base?.fromT ?? -Infinity, earliestT);
  const needed = (record: BlockRecord): boolean =>
    record.counts &&
    record.fromT <= to &&
    record.toT >= earliestT &&
    (!base || record.toT >= from || inTrackOrder(record, base) >= 0);

  for (const records of recent) seekBase(records);
  const loaded = new Map<number, BlockRecord[]>();
  const listed =
    reachMs === undefined
      ? []
      : db.all<SessionChunk>(SELECT_CHUNKS, session, kind, baseT(), from, Math.max(from, to), reachMs, endSegment);
  // The chunk that begins last nearly always holds the base. Late messages make chunks overlap, so check the others.
  for (const chunk of listed.toReversed()) {
    if ((chunk.baseT ?? Infinity) > from || chunk.toT < baseT()) continue;
    const records = loadChunk(db, chunk.id);
    seekBase(records);
    if (loaded.size < 4) loaded.set(chunk.id, records);
  }
  const chunks = listed.filter(({ toT }) => toT >= baseT());

  if (flow === "keyed") {
    const sieve = new KeyedSieve(from);
    for (const { id, toT } of chunks) {
      if (toT < from) sieve.addChunk(db, id);
      for (const rest of toT < from ? [[]] : sieve.sift(loaded.get(id) ?? loadChunk(db, id))) yield rest.filter(needed);
    }
    for (const records of recent) for (const rest of sieve.sift(records)) yield rest.filter(needed);
    yield sieve.inForce.filter(needed);
    return;
  }

  const last = recent.flatMap((records) => records.filter(needed));
  for (const { id, fromT } of chunks) {
    if (fromT <= to) yield (loaded.get(id) ?? loadChunk(db, id)).filter(needed);
  }
  yield last;
}

export async function* windowRecords(parts: Parts, key: SessionKey, query: WindowQuery): AsyncGenerator<BlockRecord[]> {
  const { db, journal } = parts;
  const pace = new Pace();
  let reach: { kind: string; ms: number }[] = [];
  let reachAsOf: Generation | undefined;
  for (const kind of new Set(query.kinds ?? upKinds)) {
    if (kinds[kind].flow === "files") continue;
    if (reachAsOf !== journal.generations[0]) {
      reach = db.all("SELECT kind, ms FROM reach WHERE session = ?", sessionPath(key));
      reachAsOf = journal.generations[0];
    }
    for (const records of recordsOfKind(parts, key, kind, query, reach.find((one) => one.kind === kind)?.ms)) {
      if (records.length > 0) yield records;
      await pace.rest();
    }
  }
}
