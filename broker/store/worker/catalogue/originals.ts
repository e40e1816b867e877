import type { BlockRecord } from "../../block.ts";
import { loadChunk } from "../recording/chunks.ts";
import type { Generation } from "../recording/generation.ts";
import type { Database } from "../sqlite/database.ts";

/** Repeats come in runs, so the chunks that held the last originals are cached. */
const CACHED_CHUNKS = 64;

/** Finds records by `seq` in a list that may grow. It is built at the first repeat, as most lists never see one. */
class SeqIndex {
  readonly #records: BlockRecord[];
  readonly #bySeq = new Map<number, BlockRecord[]>();
  #indexed = 0;

  constructor(records: BlockRecord[]) {
    this.#records = records;
  }

  /** The records are in order of id, and those before the repeat have been marked. */
  originalOf({ id, seq, address }: BlockRecord): BlockRecord | undefined {
    for (let next = this.#records[this.#indexed]; next && next.id < id; next = this.#records[++this.#indexed]) {
      if (next.counts && !this.#bySeq.get(next.seq)?.push(next)) this.#bySeq.set(next.seq, [next]);
    }
    return this.#bySeq.get(seq)?.find((other) => other.id < id && other.address.topic === address.topic);
  }
}

/** Finds the message that first had a `seq`. */
export class Originals {
  readonly #db: Database;
  readonly #generations: Generation[];
  /** By session and kind. */
  readonly #lastChunks = new Map<string, BlockRecord[]>();
  #indexes = new WeakMap<BlockRecord[], SeqIndex>();

  constructor(db: Database, generations: Generation[]) {
    this.#db = db;
    this.#generations = generations;
  }

  /** The first message with a repeat's `seq`. Undefined if there is none, or it has been removed. */
  of(session: string, repeat: BlockRecord): BlockRecord | undefined {
    const { seq, kind = "" } = repeat;
    const stream = `${session}/${kind}`;
    const recent = this.#generations.map((generation) => generation.sessions.get(session));
    for (const records of [this.#lastChunks.get(stream), ...recent]) {
      const original = records && this.#indexOf(records).originalOf(repeat);
      if (original) return original;
    }
    const chunks = this.#db.all<{ id: number }>(
      "SELECT id FROM chunks WHERE session = ? AND kind = ? AND ? BETWEEN fromSeq AND toSeq ORDER BY fromT DESC",
      ...[session, kind, seq],
    );
    for (const chunk of chunks) {
      const records = loadChunk(this.#db, chunk.id);
      const original = this.#indexOf(records).originalOf(repeat);
      if (!original) continue;
      if (this.#lastChunks.size >= CACHED_CHUNKS) this.#lastChunks.clear();
      this.#lastChunks.set(stream, records);
      return original;
    }
    return undefined;
  }

  /** Call it before records are marked again. */
  forget(): void {
    this.#lastChunks.clear();
    this.#indexes = new WeakMap();
  }

  #indexOf(records: BlockRecord[]): SeqIndex {
    const index = this.#indexes.get(records) ?? new SeqIndex(records);
    this.#indexes.set(records, index);
    return index;
  }
}
