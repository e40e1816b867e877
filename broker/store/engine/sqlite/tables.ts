import type { Table } from "../../store.ts";
import type { TableWrite } from "../../worker-protocol.ts";
import { afterPrefix, type Database, keyBytes, keyText } from "./database.ts";

export type TableQuery = NonNullable<Parameters<Table<unknown>["list"]>[0]>;

export function writeTable(db: Database, [name, key, value]: TableWrite): void {
  if (!value) db.run("DELETE FROM entries WHERE name = ? AND key = ?", name, keyBytes(key));
  else
    db.run("INSERT INTO entries VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET value = ?3", name, keyBytes(key), value);
}

// `held` are the writes that wait for room on a full disk. Reads see them too.

export function getFromTable(db: Database, held: TableWrite[], name: string, key: string): Uint8Array | undefined {
  const write = held.findLast((one) => one[0] === name && one[1] === key);
  if (write) return write[2] && Uint8Array.from(write[2]);
  const row = db.get<{ value: ArrayBuffer }>(
    "SELECT value FROM entries WHERE name = ? AND key = ?",
    name,
    keyBytes(key),
  );
  return row && new Uint8Array(row.value);
}

export function listTable(db: Database, held: TableWrite[], name: string, query: TableQuery): [string, Uint8Array][] {
  const { prefix = "", reverse, limit = Number.MAX_SAFE_INTEGER / 2 } = query;
  const writes = held.filter((write) => write[0] === name && write[1].startsWith(prefix));
  const rows = db.all<{ key: ArrayBuffer; value: ArrayBuffer }>(
    `SELECT key, value FROM entries WHERE name = ? AND key BETWEEN ? AND ? ORDER BY key ${reverse ? "DESC" : ""} LIMIT ?`,
    ...[name, keyBytes(prefix), keyBytes(afterPrefix(prefix)), Math.floor(limit) + writes.length],
  );
  const entries = new Map<string, Uint8Array>(rows.map((row) => [keyText(row.key), new Uint8Array(row.value)]));
  for (const [, key, value] of writes) {
    if (value) entries.set(key, value);
    else entries.delete(key);
  }
  const sign = reverse ? -1 : 1;
  return [...entries].sort(([a], [b]) => (a < b ? -sign : sign)).slice(0, limit);
}
