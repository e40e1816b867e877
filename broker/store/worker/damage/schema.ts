import { Database } from "../sqlite/database.ts";
import { migrate, migrations } from "../sqlite/migrations.ts";
import { DamageError } from "./checks.ts";
import type { PageFile } from "./page-file.ts";
import { type Cell, readTree, type StoredValue } from "./tree-reader.ts";

/** A row as libsql would return it, except that a blob is a `Uint8Array` with a buffer of its own. */
export type StoredRow = Record<string, StoredValue>;

export interface TableLayout {
  name: string;
  root: number;
  byRowid: boolean;
  /** In the order in which a record stores them. */
  columns: { name: string; type: string; isRowid: boolean }[];
}

const TYPES: Record<string, string> = { TEXT: "string", BLOB: "object", INTEGER: "number", REAL: "number" };

const definitionsIn = (db: Database): { name: string; rootpage: number; sql: string | null }[] =>
  db.all("SELECT name, rootpage, sql FROM sqlite_master");

/** An empty store of a format. */
export function blankStore(format = migrations.length): Database {
  const db = new Database(":memory:", 1e6);
  migrate(db, migrations.slice(0, format));
  return db;
}

/** Throws if the schema's text is damaged. SQLite would accept a misspelt column, and fail only once it is used. */
export function checkSchema(db: Database): void {
  const found = new Map(definitionsIn(db).map(({ name, sql }) => [name, sql]));
  const wrong = definitionsIn(blankStore()).find(({ name, sql }) => found.get(name) !== sql);
  if (wrong) throw new DamageError(`The definition of ${wrong.name} has changed on disk`);
}

/** The last format all of whose tables and indexes the file's own schema names. */
export function formatNamedIn(file: PageFile): number {
  const names = new Set<StoredValue | undefined>();
  readTree(file, 1, true, ({ values }) => names.add(values?.[1]));
  return migrations.findLastIndex((_, i) => definitionsIn(blankStore(i + 1)).every(({ name }) => names.has(name))) + 1;
}

/** The root page of each table and index: as the file says, or else as in a blank store. */
export function rootsIn(file: PageFile, blank: Database): Map<string, number> {
  const roots = new Map(definitionsIn(blank).map(({ name, rootpage }) => [name, rootpage]));
  const found = new Map<string, number>();
  readTree(file, 1, true, ({ values: [, name, , root] = [] }) => {
    if (typeof name === "string" && typeof root === "number" && roots.has(name)) found.set(name, root);
  });
  // A manual VACUUM moves most roots. If only one differs, that entry is damaged.
  const moved = [...found].filter(([name, root]) => roots.get(name) !== root);
  return moved.length > 1 ? new Map([...roots, ...found]) : roots;
}

export function layoutsOf(blank: Database, roots: Map<string, number>): TableLayout[] {
  const sql =
    "SELECT name, wr FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite%'";
  return blank.all<{ name: string; wr: number }>(sql).map(({ name, wr }) => {
    const all = blank.all<{ name: string; type: string; pk: number }>(
      "SELECT name, type, pk FROM pragma_table_info(?)",
      name,
    );
    const keys = all.filter(({ pk }) => pk > 0).sort((a, b) => a.pk - b.pk);
    const rowid = !wr && keys.length === 1 && keys[0]?.type === "INTEGER" ? keys[0] : undefined;
    const stored = wr ? [...keys, ...all.filter(({ pk }) => pk === 0)] : all;
    return {
      name,
      root: roots.get(name) ?? 0,
      byRowid: !wr,
      columns: stored.map((one) => ({ ...one, isRowid: one === rowid })),
    };
  });
}

/** Throws if the cell cannot be a row of the table. A row from before a column was added has null for it. */
export function rowOf({ columns }: TableLayout, { rowid = 0, values }: Cell): StoredRow {
  if (!values || values.length > columns.length) throw new DamageError("A row cannot be read");
  const row: StoredRow = {};
  for (const [i, { name, type, isRowid }] of columns.entries()) {
    const value = isRowid ? rowid : (values[i] ?? null);
    if (value !== null && typeof value !== (TYPES[type] ?? typeof value)) throw new DamageError("A row cannot be read");
    row[name] = value;
  }
  return row;
}
