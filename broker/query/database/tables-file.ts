import { createHash } from "node:crypto";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, resolve, sep } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type DuckDBConnection, DuckDBInstance, quotedString } from "@duckdb/node-api";
import { queryLimits } from "../../../shared/api/query.ts";
import { tablesFile, tablesFolder } from "../../store/changes.ts";
import type { TablesSetup } from "../protocol.ts";
import { endNow } from "./lifetime.ts";
import { SCHEMA, VERSION } from "./schema.ts";

const DATABASE = "tables";
/**
 * Small blocks, since the size cap may be a few megabytes. Small groups of rows, since DuckDB skips and frees only whole
 * ones. Only ATTACH takes the second option.
 */
const FILE_OPTIONS = "BLOCK_SIZE 65536, ROW_GROUP_SIZE 16384";
const MOST_THREADS = 8;
const MOST_LOG_BYTES = 16 * 1024 * 1024;
/** The process of a console that was killed holds the file for a moment more. */
const LOCK_WAIT = { tries: 200, ms: 100 };
const LOCKED = /Could not set lock|being used by another process/;
const NO_FAULT_OF_THE_FILE = /No space left|quota|too large|Permission denied|Read-only file|Out of Memory/i;
/** A query can raise an error with any text, but not choose how it begins. */
const DAMAGE = /^(Failed to \w+ [^:]*: )?(IO|Data Corruption|Serialization) Error/;

const LAYOUT = `layout_${createHash("sha256").update(`${VERSION} ${SCHEMA}`).digest("hex").slice(0, 16)}`;

export const isDamage = ({ message }: Error): boolean => DAMAGE.test(message) && !NO_FAULT_OF_THE_FILE.test(message);

/** The DuckDB file. No SQL on it can reach another file, but for those in `scratch`, or change a setting. */
export class TablesFile {
  /** Where a Parquet file is written before it is sent. */
  readonly scratch: string;
  readonly #setup: TablesSetup;
  readonly #discardMark: string;
  #instance!: DuckDBInstance;

  constructor(setup: TablesSetup) {
    this.#setup = setup;
    this.scratch = resolve(tablesFolder(setup.dataDir), "scratch");
    this.#discardMark = join(tablesFolder(setup.dataDir), "discard");
  }

  async open(): Promise<this> {
    const { dataDir, limits } = this.#setup;
    const isNew = existsSync(this.#discardMark) || !existsSync(tablesFile(dataDir));
    rmSync(isNew ? tablesFolder(dataDir) : this.scratch, { recursive: true, force: true, maxRetries: 5 });
    mkdirSync(this.scratch, { recursive: true, mode: 0o700 });
    this.#instance = await DuckDBInstance.create(":memory:", {
      autoinstall_known_extensions: "false",
      autoload_known_extensions: "false",
      allow_community_extensions: "false",
      allow_persistent_secrets: "false",
      temp_directory: "",
      memory_limit: `${queryLimits.memoryMb}MiB`,
      threads: `${Math.min(MOST_THREADS, availableParallelism())}`,
      checkpoint_threshold: `${Math.ceil(Math.min(MOST_LOG_BYTES, limits.maxStoreBytes / 64))}B`,
    });
    try {
      const connection = await this.#instance.connect();
      await this.#attachWhenFree(connection);
      await connection.run(`SET GLOBAL TimeZone = 'UTC'; SET allowed_directories = [${quotedString(this.scratch + sep)}];
        SET enable_external_access = false; SET lock_configuration = true`);
      if (isNew) await connection.run(`BEGIN; ${SCHEMA}; CREATE VIEW stored.${LAYOUT} AS SELECT 1; COMMIT`);
      await connection.run(`FROM stored.${LAYOUT}`);
      connection.closeSync();
    } catch (error) {
      const { message } = error as Error;
      if (isNew || LOCKED.test(message) || NO_FAULT_OF_THE_FILE.test(message)) throw error;
      this.discard();
    }
    return this;
  }

  async connect(): Promise<DuckDBConnection> {
    const connection = await this.#instance.connect();
    await connection.run(`USE ${DATABASE}`);
    return connection;
  }

  /** Ends the process. The next one deletes the file, which Windows forbids while it is open, and builds it again. */
  discard(): never {
    writeFileSync(this.#discardMark, "");
    return endNow();
  }

  async #attachWhenFree(connection: DuckDBConnection): Promise<void> {
    const file = quotedString(resolve(tablesFile(this.#setup.dataDir)));
    for (let tries = 1; ; tries++) {
      try {
        return void (await connection.run(`ATTACH ${file} AS ${DATABASE} (${FILE_OPTIONS}); USE ${DATABASE}`));
      } catch (error) {
        if (tries === LOCK_WAIT.tries || !LOCKED.test((error as Error).message)) throw error;
        await setTimeout(LOCK_WAIT.ms);
      }
    }
  }
}
