import { deserialize } from "node:v8";
import type { TableQuery } from "../../store.ts";
import type { BlockingRequest, Entry, TableWrite } from "../../worker-protocol.ts";
import { checksumOf, verify } from "../damage/checks.ts";
import { tableIndexes } from "../lists/table-indexes.ts";
import { afterPrefix, type Database, keyBytes, keyText } from "./database.ts";

const PAGE_ENTRIES = 250;

interface Row {
  value: ArrayBuffer | Uint8Array;
  checksum: number | null;
}

export function checkedValue(name: string, key: string, { value, checksum }: Row): Uint8Array {
  const bytes = value instanceof Uint8Array ? value : new Uint8Array(value);
  verify(`An entry of ${name}`, checksum, [name, key, bytes], () => deserialize(bytes));
  return bytes;
}

export function writeTable(db: Database, [name, key, value]: TableWrite): void {
  if (!value) db.run("DELETE FROM entries WHERE name = ? AND key = ?", name, keyBytes(key));
  else
    db.run(
      "INSERT INTO entries VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET value = ?3, checksum = ?4",
      name,
      keyBytes(key),
      value,
      checksumOf(name, key, value),
    );
  tableIndexes.get(name)?.(db, key, value);
}

/** Answers a blocking request from what is committed. */
export function readTableNow(db: Database, request: BlockingRequest): Entry[] {
  if ("prefix" in request) return pageOf(db, [], request.table, request, Number.MAX_SAFE_INTEGER - 1);
  return request.keys.flatMap((key): Entry[] => {
    const value = getFromTable(db, [], request.table, key);
    return value ? [[key, value]] : [];
  });
}

// `held` are the writes that wait for room on a full disk. Reads see them too.

export function getFromTable(db: Database, held: TableWrite[], name: string, key: string): Uint8Array | undefined {
  const write = held.findLast((one) => one[0] === name && one[1] === key);
  if (write) return write[2] && Uint8Array.from(write[2]);
  const row = db.get<Row>("SELECT value, checksum FROM entries WHERE name = ? AND key = ?", name, keyBytes(key));
  return row && checkedValue(name, key, row);
}

/** The next `count` entries after the key `past`. */
export function pageOf(
  db: Database,
  held: TableWrite[],
  name: string,
  query: TableQuery,
  count: number,
  past?: string,
) {
  const { prefix = "", reverse } = query;
  const isAhead = (key: string): boolean => past === undefined || (reverse ? key < past : key > past);
  const writes = held.filter((write) => write[0] === name && write[1].startsWith(prefix) && isAhead(write[1]));
  const [first, last] = reverse ? [prefix, past ?? afterPrefix(prefix)] : [past ?? prefix, afterPrefix(prefix)];
  const rows = db.all<Row & { key: ArrayBuffer }>(
    `SELECT key, value, checksum FROM entries WHERE name = ? AND key BETWEEN ? AND ? ORDER BY key ${reverse ? "DESC" : ""} LIMIT ?`,
    ...[name, keyBytes(first), keyBytes(last), count + writes.length + 1],
  );
  const stored = rows
    .map((row): Entry => {
      const key = keyText(row.key);
      return [key, checkedValue(name, key, row)];
    })
    .filter(([key]) => isAhead(key));
  if (writes.length === 0) return stored.slice(0, count);
  const entries = new Map(stored);
  for (const [, key, value] of writes) {
    if (value) entries.set(key, value);
    else entries.delete(key);
  }
  const sign = reverse ? -1 : 1;
  return [...entries].sort(([a], [b]) => (a < b ? -sign : sign)).slice(0, count);
}

/** In pages, so that commits go between them and the main thread decodes one while the next is read. */
export async function* listTable(db: Database, held: () => TableWrite[], name: string, query: TableQuery) {
  let past = query.after;
  for (let left = Math.floor(query.limit ?? Infinity); ; left -= PAGE_ENTRIES) {
    const page = pageOf(db, held(), name, query, Math.min(left, PAGE_ENTRIES), past);
    if (page.length < PAGE_ENTRIES) return page;
    past = page.at(-1)?.[0];
    yield page;
  }
}
