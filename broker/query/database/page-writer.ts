import {
  DOUBLE,
  type DuckDBAppender,
  type DuckDBConnection,
  DuckDBTypeId,
  LIST,
  listValue,
  VARCHAR,
} from "@duckdb/node-api";
import type { SessionChange } from "../../store/changes.ts";
import { type Cell, sessionCells } from "../rows/cells.ts";
import { clusteredNames, type StoredTable, storedNames, storedTables } from "./schema.ts";

type Range = [sid: number, first: number, last: number];
type Append = (cells: Cell[]) => void;

/** How much is held back to be written in clusters. */
const MOST_HELD = { rows: 200_000, chars: 32_000_000 };

function appendTo(appender: DuckDBAppender): Append {
  const writers = Array.from({ length: appender.columnCount }, (_, i): ((cell: never) => void) => {
    const { typeId } = appender.columnType(i);
    if (typeId === DuckDBTypeId.VARCHAR) return (cell) => appender.appendVarchar(cell);
    if (typeId === DuckDBTypeId.BOOLEAN) return (cell) => appender.appendBoolean(cell);
    if (typeId === DuckDBTypeId.LIST) return (cell) => appender.appendList(cell, LIST(VARCHAR));
    // DuckDB casts it to the column's type.
    return (cell) => appender.appendDouble(cell);
  });
  return (cells) => {
    for (let i = 0; i < writers.length; i++) {
      if (cells[i] === undefined) appender.appendNull();
      else writers[i]?.(cells[i] as never);
    }
    appender.endRow();
  };
}

/** Writes one page of changes in one transaction. */
export class PageWriter {
  /** The highest number that a session has had. */
  lastSid: number;
  /** Those written, less those deleted. */
  gainedRows = 0;
  readonly #connection: DuckDBConnection;
  readonly #sids = new Map<string, number>();
  readonly #appenders: DuckDBAppender[] = [];
  readonly #appends = new Map<StoredTable, Append>();
  readonly #held = new Map(clusteredNames.map((table) => [table, new Map<Cell, Cell[][]>()]));
  #heldSize = { rows: 0, chars: 0 };

  constructor(connection: DuckDBConnection, lastSid: number) {
    this.#connection = connection;
    this.lastSid = lastSid;
  }

  /** Deletes what no longer holds, and writes the sessions' own rows. */
  async begin(changes: SessionChange[]): Promise<void> {
    await this.#connection.run("BEGIN");
    if (changes.length === 0) return;
    const found = await this.#connection.runAndReadAll(
      "SELECT path, sid FROM stored.sessions WHERE path IN (SELECT unnest($1))",
      [listValue(changes.map(({ path }) => path))],
      [LIST(VARCHAR)],
    );
    const sids = new Map(found.getRows() as [string, number][]);
    const known = changes.flatMap((change) =>
      sids.has(change.path) ? { ...change, sid: sids.get(change.path) ?? 0 } : [],
    );
    await this.#deleteOutdated(known);
    const append = await this.#open("sessions");
    for (const { path, listing } of changes) {
      if (!listing) continue;
      const sid = sids.get(path) ?? ++this.lastSid;
      this.#sids.set(path, sid);
      append([sid, path, ...sessionCells(listing)]);
    }
    for (const table of storedNames) this.#appends.set(table, await this.#open(table));
  }

  /** `cells` begin with the session time. A session that is gone meanwhile gets no rows. */
  add(table: StoredTable, path: string, cells: Cell[]): void {
    const sid = this.#sids.get(path);
    if (sid === undefined) return;
    const [row, clusters, size] = [[sid, ...cells], this.#held.get(table), this.#heldSize];
    if (!clusters) {
      this.#appends.get(table)?.(row);
      return;
    }
    const cluster = clusters.get(cells[2]);
    if (cluster) cluster.push(row);
    else clusters.set(cells[2], [row]);
    for (const cell of cells) if (typeof cell === "string") size.chars += cell.length;
    if (++size.rows >= MOST_HELD.rows || size.chars >= MOST_HELD.chars) this.#appendHeld();
  }

  flush(): void {
    this.#appendHeld();
    for (const appender of this.#appenders.splice(0)) appender.closeSync();
  }

  async commit(progress: object): Promise<void> {
    await this.#connection.run("DELETE FROM stored.progress; INSERT INTO stored.progress VALUES ($1)", [
      JSON.stringify(progress),
    ]);
    await this.#connection.run("COMMIT");
  }

  #appendHeld(): void {
    for (const [table, clusters] of this.#held) {
      const append = this.#appends.get(table);
      for (const name of [...clusters.keys()].sort()) for (const row of clusters.get(name) ?? []) append?.(row);
      clusters.clear();
    }
    this.#heldSize = { rows: 0, chars: 0 };
  }

  async #open(table: StoredTable | "sessions"): Promise<Append> {
    const appender = await this.#connection.createAppender(table, "stored");
    this.#appenders.push(appender);
    const append = appendTo(appender);
    return (cells) => {
      this.gainedRows++;
      append(cells);
    };
  }

  async #deleteOutdated(known: (SessionChange & { sid: number })[]): Promise<void> {
    const all = ({ sid }: { sid: number }): Range => [sid, 0, 0];
    const whole = known.filter(({ listing, isWhole }) => isWhole || !listing).map(all);
    await this.#delete("sessions", known.map(all), "true");
    for (const table of storedNames) {
      const isOwn = ({ kind }: { kind: string }): boolean => kind === storedTables[table].kind;
      const spans = known.flatMap(({ sid, spans }) =>
        spans.filter(isOwn).map((one): Range => [sid, one.fromT, one.toT]),
      );
      const ids = known.flatMap(({ sid, removed }) =>
        removed.filter(isOwn).map((one): Range => [sid, one.firstId, one.lastId]),
      );
      await this.#delete(table, whole, "true");
      await this.#delete(table, spans, "t >= low AND t < high");
      await this.#delete(table, ids, "id BETWEEN low AND high");
    }
  }

  async #delete(table: string, ranges: Range[], condition: string): Promise<void> {
    if (ranges.length === 0) return;
    const { rowsChanged } = await this.#connection.run(
      `DELETE FROM stored.${table} USING (SELECT unnest($1)::INTEGER AS owner, unnest($2) AS low, unnest($3) AS high)
       WHERE sid = owner AND ${condition}`,
      [0, 1, 2].map((column) => listValue(ranges.map((range) => range[column] as number))),
      [LIST(DOUBLE), LIST(DOUBLE), LIST(DOUBLE)],
    );
    this.gainedRows -= rowsChanged;
  }
}
