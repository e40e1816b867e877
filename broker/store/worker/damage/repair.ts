import { closeSync, fsyncSync, openSync, renameSync, rmSync } from "node:fs";
import { dropIncompleteFiles } from "../assets/files.ts";
import { LISTS } from "../lists/rebuild.ts";
import { Database, keyText } from "../sqlite/database.ts";
import { migrate, migrations } from "../sqlite/migrations.ts";
import { rememberUnknownLoss } from "./losses.ts";
import { PageFile } from "./page-file.ts";
import { recatalogue } from "./recatalogue.ts";
import { bufferOf, entryKeys, formatOf, type Harm, salvage } from "./salvage.ts";

const LOG_BYTES = 4 * 1024 * 1024;
const NAMED_KEYS = 5;
const NAMED_LOSSES = 50;

/** Each table's name for users. Tables that are derived from others have none, since damage to them loses nothing. */
const contents: Record<string, string | undefined> = {
  chunkData: "the recording",
  bundles: "the recording",
  assetFiles: "the list of assets",
  assetParts: "the assets",
  journal: "the latest messages",
  summaries: "the per-second frame summaries",
  labels: "the sessions' names, notes and pins",
  entries: "the console's own data",
};
/** These are not copied. Without the log of changes, the tables for SQL are built again from the copy. */
const REBUILT = [...LISTS, "changes"];
const DERIVED = [
  ...REBUILT,
  "staleLists",
  "progress",
  "segments",
  "chunks",
  "chunkData",
  "bundles",
  "reach",
  "tiers",
  "topics",
  "sessions",
];

const describeHarm = ({ table, rows, pages }: Harm): string =>
  `${[rows > 0 && `${rows} rows`, pages > 0 && `what was on ${pages} pages`].filter(Boolean).join(" and ")} of ${contents[table] ?? `the table ${table}`}`;

function lostEntries(file: PageFile, db: Database): string[] {
  const lost = new Map<string, string[]>();
  entryKeys(file, (table, key) => {
    if (db.get("SELECT 1 FROM entries WHERE name = ? AND key = ?", table, key)) return;
    if (!lost.has(table)) lost.set(table, []);
    lost.get(table)?.push(keyText(bufferOf(key)));
  });
  return [...lost].map(
    ([table, keys]) =>
      `${keys.length} of ${table} (${keys.slice(0, NAMED_KEYS).join(", ")}${keys.length > NAMED_KEYS ? ", …" : ""})`,
  );
}

/** Copies whatever table the migrations have made. The lists are built again when the copy is opened. */
function copyRows(file: PageFile, db: Database): Harm[] {
  return salvage(file, ({ name, columns, byRowid }, row, rowid) => {
    if (REBUILT.includes(name)) return;
    const names = Object.keys(row);
    const hasOwnRowid = byRowid && !columns.some(({ isRowid }) => isRowid);
    // Of two rows with one key, which damage can make, the first stays.
    db.run(
      `INSERT OR IGNORE INTO ${name} (${hasOwnRowid ? "rowid, " : ""}"${names.join('", "')}") VALUES (${hasOwnRowid ? "?, " : ""}${names.map(() => "?").join(", ")})`,
      ...(hasOwnRowid ? [rowid ?? null] : []),
      ...Object.values(row),
    );
  });
}

/**
 * Writes a sound store with all that can be read of a damaged one, which is not changed. The copy gets its final name
 * only once it is whole, and `finish` may change it before that. Returns what is lost.
 */
export function repairStore(from: string, to: string, finish: (db: Database, losses: string[]) => void): string[] {
  const partial = `${to}.partial`;
  const file = new PageFile(from);
  try {
    const format = formatOf(file);
    for (const old of [partial, `${partial}-wal`]) rmSync(old, { force: true });
    const db = new Database(partial, LOG_BYTES);
    // No rollback journal is needed, since an unfinished copy is thrown away.
    db.pragma("journal_mode = OFF");
    migrate(db, migrations.slice(0, format));
    const harms = db.transaction(() => {
      db.run("DELETE FROM progress");
      return copyRows(file, db);
    });
    migrate(db);
    const losses = db.transaction(() => {
      dropIncompleteFiles(db);
      const recording = recatalogue(db);
      if (recording.lostBundles > 0) harms.push({ table: "journal", rows: recording.lostBundles, pages: 0 });
      const all = [
        ...harms.filter(({ table }) => !DERIVED.includes(table)).map(describeHarm),
        ...(harms.some(({ table }) => table === "entries") ? lostEntries(file, db) : []),
        ...recording.losses,
      ];
      const tables = harms.map(({ table }) => table);
      if (tables.includes("chunks") && (tables.includes("chunkData") || tables.includes("bundles"))) {
        all.unshift("parts of the recording of which no trace is left");
        rememberUnknownLoss(db, 0);
      } else if (tables.includes("journal")) {
        const compacted = db.get<{ time: number | null }>("SELECT max(toTime) AS time FROM segments WHERE id % 2 = 0");
        rememberUnknownLoss(db, compacted?.time ?? 0);
      }
      const named =
        all.length > NAMED_LOSSES
          ? [...all.slice(0, NAMED_LOSSES), `${all.length - NAMED_LOSSES} more parts of the recording`]
          : all;
      finish(db, named);
      return named;
    });
    db.release();
    const written = openSync(partial, "r+");
    fsyncSync(written);
    closeSync(written);
    renameSync(partial, to);
    return losses;
  } catch (error) {
    rmSync(partial, { force: true });
    throw error;
  } finally {
    file.close();
  }
}

/** What is wrong with a closed store, if anything. */
export function findDamage(path: string): string | undefined {
  const file = new PageFile(path);
  try {
    const [harm] = salvage(file, () => {});
    if (harm) return `${describeHarm(harm)} cannot be read`;
  } finally {
    file.close();
  }
  try {
    const db = new Database(path, LOG_BYTES);
    const isSound = db.get<{ ok: number }>("SELECT integrity_check = 'ok' AS ok FROM pragma_integrity_check(1)")?.ok;
    db.release();
    return isSound ? undefined : "its indexes or its free pages are wrong";
  } catch (error) {
    return (error as Error).message;
  }
}
