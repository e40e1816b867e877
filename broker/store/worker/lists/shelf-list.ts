import type { Shelved } from "../../store.ts";
import { type Database, keyBytes, keyText } from "../sqlite/database.ts";

export function listShelved(db: Database, shelf: string, topic: string, shelved?: Shelved): void {
  const key = keyBytes(topic);
  const old = db.get<{ bytes: number }>("DELETE FROM shelfList WHERE topic = ? RETURNING bytes", key);
  if (shelved) db.run("INSERT INTO shelfList VALUES (?, ?, ?, ?)", key, shelf, shelved.awayAt, shelved.bytes);
  const growth = (shelved?.bytes ?? 0) - (old?.bytes ?? 0);
  if (growth !== 0)
    db.run("INSERT INTO shelves VALUES (?1, ?2) ON CONFLICT DO UPDATE SET bytes = bytes + ?2", shelf, growth);
}

/** The topic to delete next, if the shelf holds more than `maxBytes`. */
export function excessOf(db: Database, shelf: string, maxBytes: number): string | undefined {
  const oldest = db.get<{ topic: ArrayBuffer }>(
    `SELECT topic FROM shelfList WHERE shelf = ?1 AND (SELECT bytes FROM shelves WHERE shelf = ?1) > ?2
     ORDER BY awayAt LIMIT 1`,
    ...[shelf, maxBytes],
  );
  return oldest && keyText(oldest.topic);
}
