import type { BlockRecord } from "../../block.ts";
import { isDamage } from "../damage/checks.ts";
import type { Database } from "../sqlite/database.ts";
import { type ChunkRow, loadChunk, readChunkRows } from "./chunks.ts";

/** One query reads this much in well under a millisecond. */
const AT_ONCE = { chunks: 100, bytes: 512 * 1024 };

export interface SizedChunk {
  id: number;
  /** As it is stored. */
  bytes: number;
}

/** Loads chunks in a known order, several with one query, since a call into libsql costs more than a small chunk. */
export class ChunkLoader {
  readonly #db: Database;
  readonly #chunks: readonly SizedChunk[];
  #next = 0;
  readonly #ahead = new Map<number, ChunkRow>();

  constructor(db: Database, chunks: readonly SizedChunk[]) {
    this.#db = db;
    this.#chunks = chunks;
  }

  load({ id }: SizedChunk): BlockRecord[] {
    if (this.#chunks[this.#next]?.id === id) this.#readAhead();
    return loadChunk(this.#db, id, this.#ahead.get(id));
  }

  #readAhead(): void {
    const ids: number[] = [];
    let bytes = 0;
    for (const chunk of this.#chunks.slice(this.#next, this.#next + AT_ONCE.chunks)) {
      ids.push(chunk.id);
      bytes += chunk.bytes;
      if (bytes >= AT_ONCE.bytes) break;
    }
    this.#next += ids.length;
    this.#ahead.clear();
    try {
      for (const row of readChunkRows(this.#db, ids)) this.#ahead.set(row.id, row);
    } catch (error) {
      // Each is then read by itself, which finds the damaged one.
      if (!isDamage(error)) throw error;
    }
  }
}
