import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { backupPiece, PIECE_HEADER_BYTES } from "../../backup-file.ts";
import { FRAME_BYTES, LOCK_PAGE, LOG_HEADER_BYTES } from "../damage/page-file.ts";
import { type Database, isDiskFault, PAGE_BYTES } from "./database.ts";

const PIECE_PAGES = 64;
const MAX_ROUNDS = 12;

/**
 * Copies the database while it is written. Between two checkpoints the file does not change, and is a whole database.
 * So each round copies the pages that checkpoints changed during the last one, until a round meets no checkpoint. The
 * log's frame headers name those pages. libsql has no `backup`, and `VACUUM INTO` would stop all commits meanwhile.
 */
export class Backups {
  readonly #db: Database;
  readonly #file: string;
  /** Stays open until the thread ends: closing any descriptor of a file drops the process's locks on it. */
  #descriptor?: number;
  #running = false;

  constructor(db: Database, file: string) {
    this.#db = db;
    this.#file = file;
  }

  async *pieces(): AsyncGenerator<Uint8Array, Uint8Array> {
    if (this.#running) throw new Error("Another backup is running. Try again when it has ended.");
    const db = this.#db;
    db.checkpoint();
    this.#descriptor ??= openSync(this.#file, "r");
    const file = this.#descriptor;
    const log = openSync(`${this.#file}-wal`, "r");
    let changed = new Set<number>();
    let isTorn = false;
    let mostLogBytes = db.logBytes;
    this.#running = true;
    db.checkpointBy(() => {
      const logBytes = fstatSync(log).size;
      if (logBytes < mostLogBytes) return;
      const header = Buffer.alloc(4);
      for (let at = LOG_HEADER_BYTES; readSync(log, header, 0, 4, at) === 4; at += FRAME_BYTES) {
        changed.add(header.readUInt32BE() - 1);
      }
      try {
        db.checkpoint();
      } catch (error) {
        // The commit before it has succeeded, and the next one reports the full disk.
        if (!isDiskFault(error)) throw error;
        isTorn = true;
      }
    });
    try {
      let pages = Uint32Array.from({ length: fstatSync(file).size / PAGE_BYTES }, (_, page) => page);
      for (let round = 1; pages.length > 0; round++) {
        if (round > MAX_ROUNDS) throw new Error("The store changes faster than it can be copied. Use a faster link.");
        yield* copyPages(file, pages);
        pages = Uint32Array.from(changed).sort();
        changed = new Set();
        // Let the log grow each round. The checkpoint gets longer, but the next round is more likely to be the last.
        mostLogBytes = db.logBytes * Math.min(64, 2 ** round);
      }
      if (isTorn) throw new Error("The console's disk filled up during the backup. Free some space on it.");
      return backupPiece(fstatSync(file).size, 0);
    } finally {
      db.checkpointBy(undefined);
      closeSync(log);
      this.#running = false;
    }
  }
}

/** `pages` are in rising order. Neighbours go in one piece. */
function* copyPages(file: number, all: Uint32Array): Generator<Uint8Array> {
  const pages = all.filter((page) => page + 1 !== LOCK_PAGE);
  for (let at = 0; at < pages.length; ) {
    const first = pages[at] ?? 0;
    let count = 1;
    while (count < PIECE_PAGES && pages[at + count] === first + count) count++;
    const piece = backupPiece(first * PAGE_BYTES, count * PAGE_BYTES);
    readSync(file, piece, PIECE_HEADER_BYTES, count * PAGE_BYTES, first * PAGE_BYTES);
    yield piece;
    at += count;
  }
}
