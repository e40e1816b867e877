import { type DuckDBConnection, LIST, listValue, VARCHAR } from "@duckdb/node-api";
import type { PayloadOptions } from "../../../shared/protocol/payload.ts";
import { payloadOptions } from "../../ingest/payload-options.ts";
import type { Remote } from "../../rpc/protocol.ts";
import { readBlock } from "../../store/block.ts";
import {
  type Change,
  type Checkpoint,
  LARGE_TABLES_SHARE,
  type SessionChange,
  tablesBytes,
} from "../../store/changes.ts";
import { summariesIn } from "../../store/summary-page.ts";
import type { ConsoleFunctions, TablesSetup } from "../protocol.ts";
import { frameCells } from "../rows/cells.ts";
import { addMessageRows } from "../rows/message-rows.ts";
import { PositionSampler } from "../rows/positions.ts";
import { PageWriter } from "./page-writer.ts";
import type { TablesFile } from "./tables-file.ts";

/** DuckDB uses freed space again, but seldom gives it back. A larger file is built again once half its rows are gone. */
const SMALL_FILE_SHARE = 0.05;
const SMALL_FILE_BYTES = 4 * 1024 * 1024;

/** Of the cap, for tables that take much of it. One round of trimming frees less, and that space is soon used again. */
const MOST_WASTED_SHARE = 0.08;

interface Progress {
  checkpoint?: Checkpoint;
  lastSid: number;
  rows: number;
  /** The most that the file has held. */
  mostRows: number;
}

/** Keeps the tables equal to the recording. Each commit holds the checkpoint that it has reached. */
export class Indexer {
  readonly #file: TablesFile;
  readonly #setup: TablesSetup;
  readonly #connection: DuckDBConnection;
  readonly #options: PayloadOptions;
  #sampler?: PositionSampler;
  #progress?: Progress;
  #running?: string;

  constructor(file: TablesFile, connection: DuckDBConnection, setup: TablesSetup) {
    this.#file = file;
    this.#connection = connection;
    this.#setup = setup;
    this.#options = payloadOptions(setup.limits);
  }

  /** After a failure the process must be ended, which drops the open transaction. */
  async *update(source: Remote<ConsoleFunctions>): AsyncIterable<Checkpoint | undefined> {
    this.#progress ??= await this.#savedProgress();
    yield this.#progress.checkpoint;
    for (let endId = Infinity; (this.#progress.checkpoint?.lastId ?? 0) < endId; )
      endId = Math.min(endId, yield* this.#read(source, this.#progress));
  }

  /** Returns the message that the read would have reached if it had not been paused, or else 0. */
  async *#read(source: Remote<ConsoleFunctions>, from: Progress): AsyncGenerator<Checkpoint | undefined, number> {
    let [progress, endId] = [from, 0];
    let sessions: SessionChange[] = [];
    let page: PageWriter | undefined;
    for await (const batch of source.read("changes", progress.checkpoint)) {
      for (const change of batch) {
        if (change.type === "lost") return this.#file.discard();
        if (change.type === "paused") {
          endId = change.endId;
          continue;
        }
        if (change.type === "session") {
          sessions.push(change);
          continue;
        }
        if (!page) {
          page = new PageWriter(this.#connection, progress.lastSid);
          await page.begin(sessions);
        }
        this.#write(page, change);
        if (change.type !== "checkpoint") continue;
        page.flush();
        const rows = progress.rows + page.gainedRows;
        progress = {
          checkpoint: change.checkpoint,
          lastSid: page.lastSid,
          rows,
          mostRows: Math.max(rows, progress.mostRows),
        };
        if (this.#isWasteful(1 - rows / progress.mostRows)) this.#file.discard();
        await page.commit(progress);
        [sessions, page] = [[], undefined];
        yield progress.checkpoint;
      }
    }
    this.#progress = progress;
    return endId;
  }

  async noteRunning(paths: string[]): Promise<void> {
    const all = paths.join();
    if (all === this.#running) return;
    const sql = "BEGIN; DELETE FROM stored.running; INSERT INTO stored.running SELECT unnest($1)";
    await this.#connection.run(sql, [listValue(paths)], [LIST(VARCHAR)]);
    await this.#connection.run("COMMIT");
    this.#running = all;
  }

  async #savedProgress(): Promise<Progress> {
    const saved = (await this.#connection.runAndReadAll("FROM stored.progress")).getRows()[0]?.[0];
    return saved ? JSON.parse(String(saved)) : { lastSid: 0, rows: 0, mostRows: 0 };
  }

  #write(page: PageWriter, change: Change): void {
    if (change.type !== "window" || !this.#sampler?.isOf(change.path, change.span)) {
      this.#sampler?.finish();
      this.#sampler = undefined;
    }
    if (change.type === "messages") {
      for (const record of readBlock(change.block)) addMessageRows(record, this.#options, page);
    } else if (change.type === "summaries") {
      for (const summary of summariesIn(change.page))
        if (summary.frames > 0) page.add("frames", change.path, frameCells(summary));
    } else if (change.type === "window") {
      const { path, span, block } = change;
      this.#sampler ??= new PositionSampler(path, span, this.#options, (cells) => page.add("positions", path, cells));
      this.#sampler.add(readBlock(block));
    }
  }

  /** `goneShare` is of the most rows that the file has held. */
  #isWasteful(goneShare: number): boolean {
    const [bytes, cap] = [tablesBytes(this.#setup.dataDir), this.#setup.limits.maxStoreBytes];
    if (bytes > LARGE_TABLES_SHARE * cap && goneShare * bytes > MOST_WASTED_SHARE * cap) return true;
    return goneShare > 0.5 && bytes > Math.max(SMALL_FILE_BYTES, SMALL_FILE_SHARE * cap);
  }
}
