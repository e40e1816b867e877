import { type BlockRecord, BlockWriter, readBlock } from "../../block.ts";
import { keepAssets } from "../assets/uses.ts";
import { checksumOf, DamageError } from "../damage/checks.ts";
import type { Steps } from "../pace.ts";
import type { Database } from "../sqlite/database.ts";
import { type Bundle, dropUnusedBundles, findBundles, rejoin } from "./bundles.ts";
import { type BlockRow, recordsOfRow, segmentOf } from "./chunks.ts";
import { Flood } from "./flood.ts";
import { Generation, sessionOf } from "./generation.ts";
import { GenerationSize } from "./generation-size.ts";

/** A generation that filled more quickly than this came in a flood. */
const FLOOD_MS = 500;
const SWEEP_BYTES = 256 * 1024;

/** Returns whether the session begins with this message. */
type OnSession = (session: string, record: BlockRecord, generation: number) => boolean;

export interface JournalRow extends BlockRow {
  storedAt: number;
  bundles: number | null;
}

export function insertRow(
  db: Database,
  generation: number,
  storedAt: number,
  block: Uint8Array,
  bundles: number,
): void {
  const checksum = checksumOf(`${generation}`, block);
  db.run("INSERT INTO journal VALUES (NULL, ?, ?, ?, ?, ?)", generation, storedAt, block, checksum, bundles);
}

/**
 * The messages as they were committed, until compaction turns them into chunks. Each block and each bundle is a row.
 */
export class Journal {
  /** Oldest first. The last is open, and the others are sealed and wait for compaction. */
  readonly generations: Generation[];
  lastId: number;
  readonly size: GenerationSize;
  readonly flood = new Flood();
  /** Called for each message of a session, in order. */
  onSession: OnSession = () => false;
  readonly #db: Database;
  readonly #writer = new BlockWriter();

  constructor(db: Database, maxStoreBytes: number) {
    const done = db.get<{ generation: number; lastId: number }>("SELECT * FROM progress");
    if (!done) throw new DamageError("The journal's progress is missing");
    this.#db = db;
    this.size = new GenerationSize(maxStoreBytes);
    this.generations = [new Generation(done.generation + 1)];
    this.lastId = done.lastId;
  }

  get open(): Generation {
    return this.generations.at(-1) as Generation;
  }

  /** How many sessions go on from one generation to the next. */
  get fleet(): number {
    return Math.max(...this.generations.map((one) => one.continuedSessions));
  }

  get sealed(): Generation[] {
    return this.generations.slice(0, -1);
  }

  /** Reads back what was not yet compacted when the console last ended. */
  replay(): void {
    const rows = this.#db.all<JournalRow>("SELECT * FROM journal WHERE generation >= ? ORDER BY id", this.open.number);
    const sql = "SELECT session, lastId FROM removals WHERE lastId > ? ORDER BY lastId DESC";
    const removals = this.#db.all<{ session: string; lastId: number }>(sql, this.lastId);
    const removedUpTo = new Map(removals.map(({ session, lastId }) => [session, lastId]));
    const isKept = ({ id, address }: BlockRecord): boolean => id > (removedUpTo.get(sessionOf(address) ?? "") ?? 0);
    const bundleRows = this.#db.all<BlockRow & { id: number }>(
      "SELECT * FROM bundles WHERE id > ? AND generation >= ? ORDER BY id",
      ...[this.lastId, this.open.number],
    );
    if (bundleRows.length !== rows.reduce((sum, row) => sum + (row.bundles ?? 0), 0))
      throw new DamageError("The journal's bundles do not match its rows");
    for (const row of rows) {
      // Damage may have taken a whole generation.
      if (row.generation > this.open.number) {
        if (this.open.bytes === 0) this.generations.pop();
        this.generations.push(new Generation(row.generation));
      }
      const bundles = bundleRows.splice(0, row.bundles ?? 0).map((bundle) => {
        const records = recordsOfRow(bundle);
        this.open.bundles.set(bundle.id, { messages: records.length, bytes: bundle.block.byteLength });
        return records;
      });
      const records = bundles.length > 0 ? readBlock(rejoin([recordsOfRow(row), ...bundles])) : recordsOfRow(row);
      this.#index(removedUpTo.size > 0 ? records.filter(isKept) : records, row.storedAt, records.at(-1)?.id);
    }
  }

  /** Call it in a transaction. Readers see the block once that is committed. */
  write(block: Uint8Array): void {
    const storedAt = Date.now();
    const { number } = this.open;
    const records = readBlock(block);
    const { bundles, rest } = findBundles(records);
    const written = bundles.map((bundle): [number, Bundle] => {
      const [id, data] = [bundle[0]?.id ?? 0, this.#blockOf(bundle)];
      this.#db.run("INSERT INTO bundles VALUES (?, ?, ?, ?)", id, number, checksumOf(`${number}`, data), data);
      return [id, { messages: bundle.length, bytes: data.length }];
    });
    insertRow(this.#db, number, storedAt, bundles.length > 0 ? this.#blockOf(rest) : block, bundles.length);
    keepAssets(this.#db, records);
    this.#db.afterCommit(() => {
      for (const [id, bundle] of written) {
        this.open.bundles.set(id, bundle);
        this.flood.count(bundle.bytes);
      }
      this.#index(records, storedAt);
    });
  }

  get isFull(): boolean {
    return this.size.fillOf(this.open) >= 1;
  }

  /**
   * How leisurely to compact: from 1 down to 0 as the next generation fills, so that the work ends within that time.
   */
  restShareFor({ number, openedAt, storedAt }: Generation): number {
    if (storedAt - openedAt < FLOOD_MS || this.open.number > number + 1) return 0;
    return Math.max(0, 1 - this.size.fillOf(this.open));
  }

  seal(): void {
    if (this.open.bytes === 0) return;
    this.open.isQuiet = !this.isFull;
    this.size.follow(this.open);
    this.generations.push(new Generation(this.open.number + 1));
  }

  /** Call it in the transaction that ends the oldest generation's compaction. */
  retire({ number, lastId }: Generation): void {
    dropUnusedBundles(this.#db, segmentOf(number), lastId);
    this.#db.run("UPDATE progress SET generation = ?, lastId = ?", number, lastId);
    this.#db.afterCommit(() => this.generations.shift());
  }

  /** Deletes the rows of retired generations. */
  *sweep(): Steps {
    for (;;) {
      const rows = this.#db.all<{ id: number; bytes: number }>(
        `SELECT id, bytes FROM (SELECT id, generation, length(block) AS bytes FROM journal ORDER BY id LIMIT 128)
         WHERE generation <= (SELECT generation FROM progress)`,
      );
      if (rows.length === 0) return;
      let bytes = 0;
      for (const row of rows) {
        bytes += row.bytes;
        if (bytes < SWEEP_BYTES && row !== rows.at(-1)) continue;
        this.#db.run("DELETE FROM journal WHERE id <= ?", row.id);
        bytes = 0;
        yield;
      }
    }
  }

  /** The block is valid only until the next is made. */
  #blockOf(records: BlockRecord[]): Uint8Array {
    for (const record of records) this.#writer.copyWithFacts(record);
    return this.#writer.finishInPlace();
  }

  #index(records: BlockRecord[], storedAt: number, lastId = records.at(-1)?.id ?? this.lastId): void {
    const { open } = this;
    open.add(records, storedAt, (session, record) => {
      if (this.onSession(session, record, open.number)) open.begunSessions++;
    });
    open.lastId = this.lastId = lastId;
  }
}
