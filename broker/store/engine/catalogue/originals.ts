import type { BlockRecord } from "../../block.ts";
import { loadChunk } from "../recording/chunks.ts";
import type { Generation } from "../recording/generation.ts";
import type { Database } from "../sqlite/database.ts";

/** Repeats come in runs, so the chunks that held the last originals are kept. */
const CACHED_CHUNKS = 64;

/** Finds the message that first had a `seq`. */
export class Originals {
  readonly #db: Database;
  readonly #generations: Generation[];
  /** By session and kind. */
  readonly #lastChunks = new Map<string, BlockRecord[]>();

  constructor(db: Database, generations: Generation[]) {
    this.#db = db;
    this.#generations = generations;
  }

  /** Undefined if there is none, or no longer. */
  of(session: string, repeat: BlockRecord): BlockRecord | undefined {
    const { id, seq, kind = "", address } = repeat;
    const isOriginal = (other: BlockRecord): boolean =>
      other.seq === seq && other.counts && other.id < id && other.address.topic === address.topic;
    const stream = `${session}/${kind}`;
    const recent = this.#generations.map((generation) => generation.sessions.get(session));
    for (const records of [this.#lastChunks.get(stream), ...recent]) {
      const original = records?.findLast(isOriginal);
      if (original) return original;
    }
    const chunks = this.#db.all<{ id: number }>(
      "SELECT id FROM chunks WHERE session = ? AND kind = ? AND ? BETWEEN fromSeq AND toSeq ORDER BY fromT DESC",
      ...[session, kind, seq],
    );
    for (const chunk of chunks) {
      const records = loadChunk(this.#db, chunk.id);
      const original = records.find(isOriginal);
      if (!original) continue;
      if (this.#lastChunks.size >= CACHED_CHUNKS) this.forget();
      this.#lastChunks.set(stream, records);
      return original;
    }
    return undefined;
  }

  forget(): void {
    this.#lastChunks.clear();
  }
}
