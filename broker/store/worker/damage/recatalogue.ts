import { defaultLimits } from "../../../../shared/protocol/limits.ts";
import { place } from "../../../../shared/timeline/entry.ts";
import { payloadOptions } from "../../../ingest/payload-options.ts";
import { readMessage } from "../../../ingest/read-message.ts";
import { type BlockRecord, BlockWriter, readBlock } from "../../block.ts";
import { Catalogue } from "../catalogue/catalogue.ts";
import { applyRecord, emptyState } from "../catalogue/session-state.ts";
import { listChunk } from "../recording/chunk-writer.ts";
import { type BlockRow, dropChunk, loadChunk, recordsOfRow, segmentOf } from "../recording/chunks.ts";
import { sessionOf } from "../recording/generation.ts";
import { type Database, keyBytes } from "../sqlite/database.ts";
import { type ChunkRow, rememberLoss } from "./losses.ts";
import { moveBundlesToChunks, moveBundlesToJournal } from "./settle-bundles.ts";

interface Progress {
  generation: number;
  lastId: number;
}

/** Infers the progress: all before the journal's first message is compacted. Without a journal, everything is. */
function progressByJournal(db: Database): Progress {
  const row = db.get<BlockRow>("SELECT * FROM journal ORDER BY id LIMIT 1");
  if (row) {
    const bundle = db.get<{ id: number }>(
      "SELECT id FROM bundles WHERE generation >= ? ORDER BY id LIMIT 1",
      row.generation,
    );
    const firstId = Math.min(recordsOfRow(row)[0]?.id ?? Infinity, bundle?.id ?? Infinity);
    if (firstId < Infinity) return { generation: row.generation - 1, lastId: firstId - 1 };
  }
  const sql = `SELECT max(generation) AS generation FROM (SELECT generation FROM sessions
    UNION ALL SELECT generation FROM topics UNION ALL SELECT segment / 2 FROM chunks)`;
  const generation = db.get<Partial<Progress>>(sql)?.generation ?? 0;
  moveBundlesToChunks(db, generation);
  let lastId = 0;
  for (const chunk of db.all<{ id: number }>("SELECT id FROM chunkData"))
    for (const { id } of loadChunk(db, chunk.id)) lastId = Math.max(lastId, id);
  return { generation, lastId };
}

/** Reads or rebuilds the progress row. If it is lost, the last generation with segments counts as compacted. */
function progressOf(db: Database): Progress {
  const saved = db.get<Progress>("SELECT * FROM progress");
  const journal = db.get<{ first: number | null }>("SELECT min(generation) AS first FROM journal");
  const chunked = db.get<Partial<Progress>>("SELECT max(id) / 2 AS generation, max(lastId) AS lastId FROM segments");
  const generation = chunked?.generation ?? (journal?.first ?? 1) - 1;
  // The last chunked generation may not be retired yet, and retention may have taken the last retired ones.
  const isSound =
    saved && saved.generation >= generation - 1 && saved.generation <= Math.max(generation, journal?.first ?? Infinity);
  const progress = isSound ? saved : chunked?.lastId ? { generation, lastId: chunked.lastId } : progressByJournal(db);
  db.run("DELETE FROM progress");
  db.run("INSERT INTO progress VALUES (?, ?)", progress.generation, progress.lastId);
  return progress;
}

function countTopics(db: Database, records: BlockRecord[], generation: number): void {
  const totals = new Map<string, [number, number, number, number]>();
  for (const { address, payloadBytes, time } of records) {
    const [messages, bytes, first, last] = totals.get(address.topic) ?? [0, 0, time, time];
    totals.set(address.topic, [messages + 1, bytes + payloadBytes, Math.min(first, time), Math.max(last, time)]);
  }
  for (const [topic, figures] of totals) {
    db.run(
      `INSERT INTO topics VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET
       messages = messages + ?3, bytes = bytes + ?4, firstTime = min(firstTime, ?5), lastTime = max(lastTime, ?6)`,
      ...[keyBytes(topic), generation, ...figures],
    );
  }
}

/** Writes each chunk's row again from its messages. */
function relistChunks(db: Database, { generation, lastId }: Progress): void {
  const sql = "SELECT id, length(data) AS bytes FROM chunkData WHERE id > ? ORDER BY id LIMIT 1";
  const next = (after: number) => db.get<{ id: number; bytes: number }>(sql, after);
  for (let chunk = next(-Infinity); chunk; chunk = next(chunk.id)) {
    const records = loadChunk(db, chunk.id);
    const old = db.get<ChunkRow>("SELECT * FROM chunks WHERE id = ?", chunk.id);
    const [first] = records;
    // The journal still has these, and they will be compacted again.
    if (!first || first.id > lastId) {
      dropChunk(db, chunk.id);
      continue;
    }
    const imported = first.address.imported === true;
    const fits = old && old.segment <= segmentOf(generation, true) && Math.abs(old.segment % 2) === Number(imported);
    // The topics of a segment's chunks must not overlap, so a chunk whose segment is unknown gets one of its own.
    const segment = fits ? old.segment : -segmentOf(chunk.id, imported);
    db.run("DELETE FROM chunks WHERE id = ?", chunk.id);
    listChunk(db, { ...chunk, segment, storedAt: old?.storedAt ?? Date.now() }, records, sessionOf(first.address));
    countTopics(db, records, generation);
  }
}

/** Rebuilds a session's state. A chunk has no facts, so its payloads are parsed again. */
function restoreSession(db: Database, catalogue: Catalogue, session: string, generation: number): void {
  const state = emptyState(true);
  const [writer, options] = [new BlockWriter(), payloadOptions(defaultLimits)];
  for (const { id } of db.all<{ id: number }>("SELECT id FROM chunks WHERE session = ? ORDER BY firstId", session)) {
    for (const record of loadChunk(db, id)) {
      const message = record.toMessage();
      // Read by the head, as it may have been at first. That fails only if it was recorded under higher limits.
      const payload = record.counts ? readMessage(message, options, () => true).payload : undefined;
      const placed = payload && place(payload, record.t);
      writer.add(message, message.id, placed, record.address.imported);
    }
    if (writer.bytes > 0) for (const record of readBlock(writer.finish())) applyRecord(state, record);
  }
  catalogue.restore(session, state, generation);
}

/**
 * Makes the catalogue of a salvaged store agree with the chunks that it has. Returns what is lost of the recording, and
 * how many of the journal's bundles are lost. Call it in a transaction.
 */
export function recatalogue(db: Database): { losses: string[]; lostBundles: number } {
  const progress = progressOf(db);
  moveBundlesToChunks(db, progress.generation);
  const lostBundles = moveBundlesToJournal(db, progress.generation);
  const catalogue = new Catalogue(db, []);
  const lost = db.all<ChunkRow>("SELECT * FROM chunks WHERE id NOT IN (SELECT id FROM chunkData)");
  const losses = lost.flatMap((chunk) => {
    dropChunk(db, chunk.id);
    if (chunk.firstId > progress.lastId) return [];
    if (chunk.session !== null) catalogue.lose(chunk.session, chunk);
    return rememberLoss(db, chunk);
  });
  for (const table of ["topics", "reach", "segments", "tiers"]) db.run(`DELETE FROM ${table}`);
  relistChunks(db, progress);
  db.exec(`INSERT INTO segments SELECT segment, min(fromTime), max(toTime), min(firstId), max(lastId) FROM chunks GROUP BY segment;
    INSERT INTO tiers SELECT tier, sum(messages), sum(bytes) FROM chunks GROUP BY tier;
    INSERT INTO staleLists VALUES ('repair')`);
  const sql =
    "SELECT DISTINCT session FROM chunks WHERE session NOT IN (SELECT session FROM sessions WHERE session NOT NULL) AND session NOT NULL";
  for (const { session } of db.all<{ session: string }>(sql))
    restoreSession(db, catalogue, session, progress.generation);
  return { losses, lostBundles };
}
