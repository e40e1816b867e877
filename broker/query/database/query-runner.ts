import type { DuckDBConnection } from "@duckdb/node-api";
import { ApiError } from "../../../shared/api/endpoint.ts";
import { queryLimits } from "../../../shared/api/query.ts";
import { endNow } from "./lifetime.ts";
import { isDamage, type TablesFile } from "./tables-file.ts";

const WATCH_PERIOD_MS = 50;
/** DuckDB cannot be interrupted inside one function. After this long the process is ended instead. */
const STOP_MS = 1000;
/** DuckDB's own limit leaves out single large values. */
const MOST_PROCESS_BYTES = 2 * queryLimits.memoryMb * 2 ** 20;
/** After these DuckDB answers nothing more. */
const BROKEN = /^(INTERNAL|FATAL) Error/;
const STACK_OVERFLOW = "Maximum call stack size exceeded";

const SMALLER = "Ask of fewer rows or groups, with a WHERE on game or time.";
const outOfMemory = (): ApiError =>
  new ApiError(400, `The query needs more than ${queryLimits.memoryMb} MB of memory, and was stopped. ${SMALLER}`);

/** Runs a few queries at a time, each read-only and within the limits. */
export class QueryRunner {
  readonly #file: TablesFile;
  readonly #waiting: (() => void)[] = [];
  #free: number;

  constructor(file: TablesFile, atOnce: number) {
    this.#file = file;
    this.#free = atOnce;
  }

  async run<T>(signal: AbortSignal, timeoutMs: number, work: (connection: DuckDBConnection) => Promise<T>): Promise<T> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    const connection = await this.#file.connect().catch(endNow);
    const began = performance.now();
    const reasonToStop = (): Error | undefined => {
      if (signal.aborted) return new Error("Its caller has left.");
      if (process.memoryUsage.rss() > MOST_PROCESS_BYTES) return outOfMemory();
      if (performance.now() - began < timeoutMs) return undefined;
      return new ApiError(400, `The query took more than ${timeoutMs / 1000} s, and was stopped. ${SMALLER}`);
    };

    return new Promise<T>((resolve, reject) => {
      let stoppedAt: number | undefined;
      const watch = setInterval(() => {
        if (stoppedAt !== undefined && performance.now() - stoppedAt > STOP_MS) endNow();
        const reason = reasonToStop();
        if (!reason) return;
        stoppedAt ??= performance.now();
        reject(reason);
        // Each time, since an interrupt between two statements is lost.
        connection.interrupt();
        if (process.memoryUsage.rss() > MOST_PROCESS_BYTES) setTimeout(endNow, WATCH_PERIOD_MS);
      }, WATCH_PERIOD_MS);
      connection
        .run("BEGIN TRANSACTION READ ONLY")
        .then(() => (signal.aborted ? Promise.reject(reasonToStop()) : work(connection)))
        .then(resolve, (error: Error) => reject(this.#explain(error)))
        .finally(() => {
          clearInterval(watch);
          connection.closeSync();
          const next = this.#waiting.shift();
          if (next) next();
          else this.#free++;
        });
    });
  }

  #explain(error: Error): Error {
    if (error instanceof ApiError) return error;
    if (error.message === STACK_OVERFLOW) return new ApiError(400, "The query or its answer is nested too deeply.");
    if (isDamage(error)) this.#file.discard();
    if (BROKEN.test(error.message)) setTimeout(endNow, WATCH_PERIOD_MS);
    return error.message.startsWith("Out of Memory") ? outOfMemory() : new ApiError(400, error.message);
  }
}
