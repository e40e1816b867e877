import { checkPart } from "../assets/files.ts";
import { type SessionRow, savedIn } from "../catalogue/catalogue.ts";
import { checkedMinute } from "../catalogue/summaries.ts";
import { type BlockRow, recordsIn, recordsOfRow } from "../recording/chunks.ts";
import { keyText } from "../sqlite/database.ts";
import { migrations, refuseLaterFormat } from "../sqlite/migrations.ts";
import { checkedValue } from "../sqlite/tables.ts";
import type { PageFile } from "./page-file.ts";
import { blankStore, formatNamedIn, layoutsOf, rootsIn, rowOf, type StoredRow, type TableLayout } from "./schema.ts";
import { readTree, type StoredValue } from "./tree-reader.ts";

export const bufferOf = (value?: StoredValue): ArrayBuffer => (value as Uint8Array<ArrayBuffer>).buffer;

const checkBlock = (row: StoredRow): unknown => recordsOfRow({ ...row, block: bufferOf(row.block) } as BlockRow);

/** Checks for the tables in whose values damage can be detected. Each throws on a damaged row. */
const rowChecks: Record<string, (row: StoredRow) => unknown> = {
  chunkData: (row) => recordsIn(bufferOf(row.data)),
  journal: checkBlock,
  bundles: checkBlock,
  summaries: (row) => checkedMinute(bufferOf(row.data)),
  sessions: (row) => savedIn(row as unknown as SessionRow),
  assetParts: (row) => checkPart(row.payload as Uint8Array, row.checksum as number),
  labels: (row) => JSON.parse(row.labels as string).name.length,
  entries: ({ name, key, value, checksum }) =>
    checkedValue(name as string, keyText(bufferOf(key)), {
      value: value as Uint8Array,
      checksum: checksum as number | null,
    }),
};

/** How much of a table could not be read. */
export interface Harm {
  table: string;
  rows: number;
  pages: number;
}

/** The format to read a store in. If its header is damaged, that is the last format whose tables it has. */
export function formatOf(file: PageFile): number {
  const [{ format = 0 }, latest] = [file, migrations.length];
  refuseLaterFormat(format, latest);
  // The number itself may be what is damaged.
  if (format >= 1 && format <= latest) return Math.max(format, formatNamedIn(file));
  const hasTables = (step: number): boolean => file.isRoot(Math.max(...rootsIn(file, blankStore(step)).values()));
  return migrations.findLastIndex((_, i) => hasTables(i + 1)) + 1 || latest;
}

/** Calls back with each sound row of each table. */
export function salvage(file: PageFile, onRow: (table: TableLayout, row: StoredRow, rowid?: number) => void): Harm[] {
  const blank = blankStore(formatOf(file));
  return layoutsOf(blank, rootsIn(file, blank)).flatMap((table) => {
    let rows = 0;
    const pages = readTree(file, table.root, table.byRowid, (cell) => {
      let row: StoredRow;
      try {
        row = rowOf(table, cell);
        rowChecks[table.name]?.(row);
      } catch {
        rows++;
        return;
      }
      onRow(table, row, cell.rowid);
    });
    return rows + pages > 0 ? { table: table.name, rows, pages } : [];
  });
}

/**
 * Calls back with the table and key of every entry. They come from the index, which often survives damage to the rows.
 */
export function entryKeys(file: PageFile, onKey: (table: string, key: Uint8Array) => void): void {
  const root = rootsIn(file, blankStore(formatOf(file))).get("sqlite_autoindex_entries_1") ?? 0;
  readTree(file, root, false, ({ values: [table, key] = [] }) => {
    if (typeof table === "string" && key instanceof Uint8Array && key.length % 2 === 0) onKey(table, key);
  });
}
