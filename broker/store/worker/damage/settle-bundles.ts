import { rejoin } from "../recording/bundles.ts";
import { type BlockRow, recordsOfRow } from "../recording/chunks.ts";
import { compress } from "../recording/compression.ts";
import { insertRow, type JournalRow } from "../recording/journal.ts";
import type { Database } from "../sqlite/database.ts";

// A repaired store has no bundles. Each becomes chunk data or part of the journal, even if the row that led to it is
// lost.

/** Makes the bundles of compacted generations the data of their chunks. One whose chunk is not listed gets a new id. */
export function moveBundlesToChunks(db: Database, compacted: number): void {
  const bundles = db.all<{ id: number }>("SELECT id FROM bundles WHERE generation <= ?", compacted);
  if (bundles.length === 0) return;
  const chunks = db.all<{ id: number; firstId: number }>("SELECT id, firstId FROM chunks");
  const chunkIds = new Map(chunks.map(({ id, firstId }) => [firstId, id]));
  const lastSql = "SELECT max(id) AS id FROM (SELECT id FROM chunks UNION ALL SELECT id FROM chunkData)";
  let lastId = db.get<{ id: number | null }>(lastSql)?.id ?? 0;
  for (const { id } of bundles) {
    const { block } = db.get<BlockRow>("SELECT block FROM bundles WHERE id = ?", id) as BlockRow;
    db.run("DELETE FROM bundles WHERE id = ?", id);
    const data = compress(new Uint8Array(block), "none");
    db.run("INSERT OR IGNORE INTO chunkData VALUES (?, ?)", chunkIds.get(id) ?? ++lastId, data);
  }
}

/** Joins each later generation's rows and bundles in one row of the journal. Returns how many bundles are lost. */
export function moveBundlesToJournal(db: Database, compacted: number): number {
  const rows = db.all<JournalRow>("SELECT * FROM journal WHERE generation > ?", compacted);
  const bundles = db.all<BlockRow>("SELECT * FROM bundles");
  const expected = rows.reduce((sum, row) => sum + (row.bundles ?? 0), 0);
  if (expected + bundles.length === 0) return 0;
  db.run("DELETE FROM journal WHERE generation > ?", compacted);
  db.run("DELETE FROM bundles");
  const all = [...rows, ...bundles];
  for (const number of [...new Set(all.map(({ generation }) => generation))].sort((a, b) => a - b)) {
    const block = rejoin(all.filter(({ generation }) => generation === number).map(recordsOfRow));
    const storedAt = rows.findLast(({ generation }) => generation === number)?.storedAt ?? Date.now();
    insertRow(db, number, storedAt, block, 0);
  }
  return Math.max(0, expected - bundles.length);
}
