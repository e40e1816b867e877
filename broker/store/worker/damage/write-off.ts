import { setTimeout } from "node:timers/promises";
import { noteChunkRemoval } from "../changes/change-log.ts";
import { searchText } from "../lists/search-list.ts";
import type { Parts } from "../parts.ts";
import { loadChunk, segmentOf } from "../recording/chunks.ts";
import { uncountChunk } from "../removal.ts";
import type { Database } from "../sqlite/database.ts";
import { type ChunkRow, describeLoss, rememberLoss } from "./losses.ts";

/** For this long, a loss is listed under problems at each start. */
const REMEMBERED_MS = 7 * 86_400_000;
const MOST_RECALLED = 100;
const SCRUB_REST_MS = 50;
const SCRUBBED_AT_ONCE = 4;
/** The bytes that are checked for each rest. A larger chunk is followed by a longer rest. */
const SCRUBBED_BYTES = 200_000;
const SCRUB_PERIOD_MS = 86_400_000;

export function noteDamage(db: Database, message: string, loss?: string): void {
  db.run(
    "INSERT INTO damage VALUES (?, ?, ?)",
    Date.now(),
    searchText(message),
    loss === undefined ? null : searchText(loss),
  );
}

export function recentDamage(db: Database): string[] {
  const sql = `SELECT message FROM damage WHERE time > ? ORDER BY rowid DESC LIMIT ${MOST_RECALLED}`;
  return db
    .all<{ message: string }>(sql, Date.now() - REMEMBERED_MS)
    .map(({ message }) => message)
    .reverse();
}

/**
 * Removes unreadable chunks from the catalogue, and reports them. Their data is left where it is: to free its pages,
 * SQLite would follow pointers that may be wrong.
 */
export function writeOffChunks(parts: Parts, report: (message: string) => void): void {
  const { db, catalogue, journal } = parts;
  for (const id of [...db.damagedChunks]) {
    db.damagedChunks.delete(id);
    const chunk = db.get<ChunkRow>("SELECT * FROM chunks WHERE id = ?", id);
    // Skip a chunk whose generation is still in the journal, since it is not yet counted anywhere.
    if (!chunk || chunk.segment >= segmentOf(journal.generations[0]?.number ?? 0)) continue;
    const message = `The store is damaged, and has lost ${describeLoss(chunk)}. All else is served. Check the disk; "playtwin repair" makes a sound copy.`;
    report(message);
    db.transaction(() => {
      noteChunkRemoval(db, id);
      db.run("DELETE FROM chunks WHERE id = ?", id);
      uncountChunk(db, chunk);
      if (chunk.topicHashes.byteLength === 4) {
        db.run(
          "UPDATE topics SET messages = max(0, messages - ?) WHERE topic = ?",
          chunk.messages,
          new Uint8Array(chunk.lastTopic),
        );
      }
      if (chunk.session !== null) catalogue.lose(chunk.session, chunk);
      noteDamage(db, message, rememberLoss(db, chunk));
    });
  }
}

/** Reads every chunk, slowly and again each day, so that damage is reported while a backup may still have the data. */
export async function scrub(db: Database): Promise<never> {
  for (let after = 0; ; ) {
    const sql = `SELECT id FROM chunks WHERE id > ? ORDER BY id LIMIT ${SCRUBBED_AT_ONCE}`;
    const chunks = db.all<{ id: number }>(sql, after);
    for (const { id } of chunks) {
      const bytes = loadChunk(db, id)[0]?.block.bytes.length ?? 0;
      if (bytes > SCRUBBED_BYTES) await setTimeout((SCRUB_REST_MS * bytes) / SCRUBBED_BYTES);
    }
    after = chunks.at(-1)?.id ?? 0;
    await setTimeout(after > 0 ? SCRUB_REST_MS : SCRUB_PERIOD_MS);
  }
}
