import { statSync } from "node:fs";
import Libsql from "libsql";
import { readStored } from "../damage/checks.ts";

/**
 * Never bind a boolean, which aborts the process. Bind text from devices as `keyBytes`, since libsql cuts it at a NUL.
 */
type Value = number | string | Uint8Array | null;

export const PAGE_BYTES = 8192;

/** UTF-16BE, which holds any string and sorts in SQLite as the string does in JavaScript. */
export const keyBytes = (text: string): Buffer => Buffer.from(text, "utf16le").swap16();
/** It swaps a copy, since the row may be read or saved again. */
export const keyText = (bytes: ArrayBuffer): string =>
  readStored("A key", () => Buffer.from(new Uint8Array(bytes)).swap16().toString("utf16le"));
/** Sorts after every key that begins with `prefix`, except those that go on with two noncharacters. */
export const afterPrefix = (prefix: string): string => `${prefix}\uffff\uffff`;

export const errorCode = (error: unknown): string => String((error as { code?: string }).code);

/** A quota or a file size limit shows as an I/O error. Like a full disk, it may pass. */
export const isDiskFault = (error: unknown): boolean => /^SQLITE_(FULL|IOERR(?!_CORRUPTFS))/.test(errorCode(error));

/** What a database throws once a repaired copy has taken its place. */
export class AbandonedError extends Error {}

/** A log that has grown to this many times its size shows that a checkpoint has failed. */
const LOG_OVERRUN = 1.1;

interface Prepared {
  statement: Libsql.Statement;
  /** The text columns, which are read as bytes and then decoded. */
  texts: string[];
}

/** All that the store asks of SQLite, and the only file that knows libsql. Blobs are read as `ArrayBuffer`. */
export class Database {
  readonly #connection: Libsql.Database;
  readonly #statements = new Map<string, Prepared>();
  readonly #file: string;
  readonly #logFile: string;
  #abandoned = false;
  /** While this is set, a transaction may use the room in the log that is held back for a full disk. */
  usesReserve = false;
  /** The ids of the chunks that were found unreadable, until they are written off. */
  readonly damagedChunks = new Set<number>();
  #syncs?: boolean;
  #afterCommit: (() => void)[] = [];
  #checkpointer?: () => void;
  /** The size of the write-ahead log at which it is moved into the file. */
  readonly logBytes: number;

  /** Locks the file until this thread ends. */
  constructor(file: string, logBytes: number) {
    this.logBytes = logBytes;
    this.#file = file;
    this.#logFile = `${file}-wal`;
    this.#connection = new Libsql(file);
    this.pragma("locking_mode = EXCLUSIVE");
    // These two take effect only before the first write.
    if (this.pragma("page_count") === 0)
      this.exec(`PRAGMA page_size = ${PAGE_BYTES}; PRAGMA auto_vacuum = INCREMENTAL`);
    this.pragma("journal_mode = WAL");
    this.pragma("cache_size = -8192");
    this.pragma(`journal_size_limit = ${Math.ceil(LOG_OVERRUN * logBytes)}`);
    // On macOS a plain fsync leaves the data in the drive's cache. Elsewhere these two do nothing.
    this.pragma("fullfsync = ON");
    this.pragma("checkpoint_fullfsync = ON");
    this.pragma("cell_size_check = ON");
    this.checkpointBy(undefined);
  }

  get inTransaction(): boolean {
    return this.#connection.inTransaction;
  }

  exec(sql: string): void {
    this.#checkInUse();
    this.#connection.exec(sql);
  }

  /** Returns the first value of the answer. A pragma acts when it is prepared, so it is prepared each time. */
  pragma(text: string): number {
    this.#checkInUse();
    const [row] = this.#connection.prepare(`PRAGMA ${text}`).all([]) as Record<string, number>[];
    return Object.values(row ?? {})[0] ?? 0;
  }

  get freePages(): number {
    return this.get<{ pages: number }>("SELECT freelist_count AS pages FROM pragma_freelist_count")?.pages ?? 0;
  }

  /** By how much the file has to grow to take in the write-ahead log. */
  get pagesBeyondFile(): number {
    return this.pragma("page_count") - Math.floor(statSync(this.#file).size / PAGE_BYTES);
  }

  /** Without the free pages and the write-ahead log. */
  get usedBytes(): number {
    const all = this.get<{ pages: number }>("SELECT page_count AS pages FROM pragma_page_count")?.pages ?? 0;
    return (all - this.freePages) * PAGE_BYTES;
  }

  /** Returns the id of the row that it inserted. */
  run(sql: string, ...values: Value[]): number {
    return Number(this.#prepared(sql).statement.run(values).lastInsertRowid);
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    const { statement, texts } = this.#prepared(sql);
    const rows = statement.all(values) as Record<string, unknown>[];
    for (const name of texts) for (const row of rows) row[name] &&= Buffer.from(row[name] as ArrayBuffer).toString();
    return rows as Row[];
  }

  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.all<Row>(sql, ...values)[0];
  }

  /** A transaction that is not `synced` is still atomic and in order, and becomes durable with the next synced one. */
  transaction<T>(work: () => T, synced = false): T {
    // SQLite's own checkpoints fail silently. This one throws on a full disk, while the log still has room for a
    // deletion.
    if (!this.usesReserve && !this.#checkpointer && this.#logOverruns()) this.pragma("wal_checkpoint(PASSIVE)");
    if (synced !== this.#syncs) this.exec(`PRAGMA synchronous = ${synced ? "FULL" : "NORMAL"}`);
    this.#syncs = synced;
    this.#afterCommit = [];
    let result: T;
    try {
      this.exec("BEGIN IMMEDIATE");
      result = work();
      this.exec("COMMIT");
    } catch (error) {
      // On a full disk SQLite may have rolled back by itself.
      if (this.#connection.inTransaction) this.exec("ROLLBACK");
      throw error;
    }
    for (const action of this.#afterCommit) action();
    this.#checkpointer?.();
    return result;
  }

  /** For changes in memory that must not happen if this transaction fails. */
  afterCommit(action: () => void): void {
    this.#afterCommit.push(action);
  }

  /** Moves the write-ahead log into the file, and empties it. */
  checkpoint(): void {
    this.pragma("wal_checkpoint(TRUNCATE)");
  }

  /** Lets the disk have what a vacuum has freed. */
  shrink(): void {
    try {
      if (!this.#checkpointer) this.checkpoint();
    } catch (error) {
      // What is committed stays safe in the write-ahead log.
      if (!isDiskFault(error)) throw error;
    }
  }

  /** Hands all checkpoints to a function that runs after each transaction. With undefined, SQLite does them again. */
  checkpointBy(checkpointer: (() => void) | undefined): void {
    this.#checkpointer = checkpointer;
    this.pragma(`wal_autocheckpoint = ${checkpointer ? 0 : Math.ceil(this.logBytes / PAGE_BYTES)}`);
  }

  /** Gives up the file's lock, and leaves no log beside it. libsql's `close` does neither. */
  release(): void {
    this.pragma("journal_mode = DELETE");
    this.pragma("locking_mode = NORMAL");
    this.get("SELECT 1 FROM sqlite_master");
  }

  /** Makes every later call throw, which ends the jobs that still work on this database. */
  abandon(): void {
    this.#abandoned = true;
  }

  #checkInUse(): void {
    if (this.#abandoned) throw new AbandonedError();
  }

  #logOverruns(): boolean {
    return (statSync(this.#logFile, { throwIfNoEntry: false })?.size ?? 0) > Math.ceil(LOG_OVERRUN * this.logBytes);
  }

  #prepared(sql: string): Prepared {
    this.#checkInUse();
    let prepared = this.#statements.get(sql);
    if (!prepared) {
      prepared = this.#prepare(sql);
      this.#statements.set(sql, prepared);
    }
    return prepared;
  }

  /**
   * libsql aborts the process on text that is not UTF-8, which damage can cause in any value. So text is read as bytes.
   */
  #prepare(sql: string): Prepared {
    const statement = this.#connection.prepare(sql);
    const columns = sql.startsWith("SELECT") ? statement.columns() : [];
    if (!columns.some(({ type }) => type)) return { statement, texts: [] };
    const values = columns.map(({ name, type }) => {
      const value =
        type === "TEXT" || type === "BLOB" ? `cast("${name}" AS BLOB)` : type ? `"${name}" + 0` : `"${name}"`;
      return `${value} AS "${name}"`;
    });
    return {
      statement: this.#connection.prepare(`SELECT ${values.join(", ")} FROM (${sql})`),
      texts: columns.filter(({ type }) => type === "TEXT").map(({ name }) => name),
    };
  }
}
