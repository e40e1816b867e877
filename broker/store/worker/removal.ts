import { endSomeUses, endTrimmedUses } from "./assets/uses.ts";
import { subtractTopicTotals } from "./catalogue/topic-totals.ts";
import { noteChunkRemoval } from "./changes/change-log.ts";
import { COMMIT, type Steps } from "./pace.ts";
import type { Parts } from "./parts.ts";
import { countInTier, dropChunk, loadChunk } from "./recording/chunks.ts";
import { compact, dropBegunChunks, isChunked } from "./recording/compaction.ts";
import type { Database } from "./sqlite/database.ts";

const VACUUM_PAGES = 16;
/** This many removed sessions are remembered, in case they go on. */
const KEPT_REMOVALS = 20_000;

export interface ChunkEntry {
  id: number;
  segment: number;
  tier: number;
  storedAt: number;
  messages: number;
  bytes: number;
  session: string | null;
  kind: string | null;
  baseT: number | null;
  /** Set only for a session's chunk. */
  fromT: number;
  toT: number;
}

export const SELECT_ENTRY =
  "SELECT id, segment, tier, storedAt, messages, bytes, session, kind, baseT, fromT, toT FROM chunks";

export function moveToTier(db: Database, chunk: ChunkEntry, tier: number): void {
  db.run("UPDATE chunks SET tier = ? WHERE id = ?", tier, chunk.id);
  countInTier(db, chunk.tier, -chunk.messages, -chunk.bytes);
  countInTier(db, tier, chunk.messages, chunk.bytes);
}

/** Updates the totals after a chunk's row was deleted. */
export function uncountChunk(db: Database, chunk: ChunkEntry): void {
  db.run("DELETE FROM segments WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM chunks WHERE segment = ?1)", chunk.segment);
  countInTier(db, chunk.tier, -chunk.messages, -chunk.bytes);
}

/** Takes a chunk's messages out of the recording and of every total. */
export function removeChunk({ db, catalogue, openReads }: Parts, chunk: ChunkEntry): void {
  const records = loadChunk(db, chunk.id);
  openReads.keep(records, chunk.segment);
  noteChunkRemoval(db, chunk.id);
  dropChunk(db, chunk.id);
  uncountChunk(db, chunk);
  subtractTopicTotals(db, records);
  if (chunk.session === null) return;
  catalogue.trim(chunk.session, records);
  endTrimmedUses(db, chunk.session, chunk.kind ?? "");
}

/** Removes all that is compacted of a session. A restart goes on with those in `removals` that are not done. */
export function* removeSession(parts: Parts, session: string): Steps {
  const { db, catalogue } = parts;
  for (;;) {
    const chunk = db.get<ChunkEntry>(`${SELECT_ENTRY} WHERE session = ? LIMIT 1`, session);
    const minute = db.get<{ id: number }>("SELECT rowid AS id FROM summaries WHERE session = ? LIMIT 1", session);
    if (!chunk && !minute && !endSomeUses(db, session)) break;
    if (chunk) removeChunk(parts, chunk);
    if (minute) db.run("DELETE FROM summaries WHERE rowid = ?", minute.id);
    yield;
  }
  catalogue.remove(session);
  db.run("DELETE FROM losses WHERE session = ?", session);
  db.run("INSERT INTO removals VALUES (?, 1, ?) ON CONFLICT DO UPDATE SET done = 1", session, parts.journal.lastId);
}

/** Removes a session from the journal too. It needs no compaction first, for which a full disk has no room. */
export function* deleteSession(parts: Parts, session: string): Steps {
  const { db, journal } = parts;
  const [begun] = journal.sealed;
  if (begun) yield* isChunked(db, begun) ? compact(parts, begun) : dropBegunChunks(db, begun);
  db.run("REPLACE INTO removals VALUES (?, 0, ?)", session, journal.lastId);
  db.afterCommit(() => {
    for (const generation of journal.generations) generation.remove(session);
    journal.seal();
  });
  yield COMMIT;
  yield* removeSession(parts, session);
}

export function* forgetOldRemovals(db: Database): Steps {
  const sql = `SELECT session FROM removals WHERE done AND coalesce(lastId, 0) <= (SELECT lastId FROM progress)
    ORDER BY lastId DESC LIMIT 5000 OFFSET ${KEPT_REMOVALS}`;
  for (const { session } of db.all<{ session: string }>(sql)) {
    db.run("DELETE FROM removals WHERE session = ?", session);
    yield;
  }
}

/** Gives the free pages back to the disk. The file shrinks at the next checkpoint. */
export function* vacuum(db: Database): Steps {
  // Stop at the count from the start, since the journal keeps freeing pages and this would never end.
  for (let pages = db.freePages; pages > 0; pages -= VACUUM_PAGES) {
    db.pragma(`incremental_vacuum(${VACUUM_PAGES})`);
    yield;
  }
}

/**
 * While the file cannot grow, the log cannot be emptied, and what is left of the log is all the room for the next
 * deletion. So this first makes everything fit into the file, in one transaction. It does nothing if too few pages are
 * free for that.
 */
export function* vacuumOnReserve(db: Database): Steps {
  const pages = db.pagesBeyondFile;
  if (pages > db.freePages) return;
  if (pages > 0) db.pragma(`incremental_vacuum(${pages})`);
  yield COMMIT;
  yield* vacuum(db);
}
