import { existsSync } from "node:fs";
import { json } from "node:stream/consumers";
import { ApiError } from "../../shared/api/endpoint.ts";
import type { MeasureComparison, MeasureQuery } from "../../shared/api/measures.ts";
import { type QueryResult, type Question, queryLimits, type ResultFormat } from "../../shared/api/query.ts";
import type { Core } from "../feature.ts";
import { startBackgroundProcess } from "../rpc/background-process.ts";
import type { Started } from "../rpc/on-demand.ts";
import type { Remote } from "../rpc/protocol.ts";
import { tablesMapFunctions } from "../source-maps/source-maps.ts";
import { type Change, type Checkpoint, tablesFile } from "../store/changes.ts";
import { type ConsoleFunctions, followedKinds, type Parameters, type TableFunctions, UNSUPPORTED } from "./protocol.ts";
import { SpareCore } from "./spare-core.ts";

const IDLE_MS = 60_000;
const LOOK_PERIOD_MS = { awake: 1000, asleep: 15_000, failed: 300_000 };
/** A question indexes fewer than these in a moment, so they are not worth a process. */
const LEAST_BACKLOG_MESSAGES = 50_000;
const MAX_WAITING = 64;
/** The process ends itself to start afresh, or to stop another caller's query. */
const TRIES = 3;
/** Tables that outgrow the size cap start afresh after each round of trimming, having got somewhere each time. */
const TRIES_WITH_PROGRESS = 20;
const MOST_START_EXTENSIONS = 2;

interface Running extends Started<TableFunctions> {
  hasOpened?: true;
}

/**
 * The tables for SQL. Their process runs only while there is a question, or a real amount to index. `OnDemand` does
 * not fit, because the process locks a file: it must put that in order before it stops, and end before the next starts.
 */
export class Tables {
  /** The recording cannot tell which sessions still run. */
  runningSessions = (): string[] => [];
  /** Grows when the tables lose events, to a deletion or to retention. */
  removals = 0;
  readonly #core: Pick<Core, "store" | "limits" | "problems" | "log" | "sourceMaps">;
  readonly #dataDir: string;
  readonly #spareCore = new SpareCore();
  #running?: Running;
  #checkpoint?: Checkpoint;
  #lastUpdate: Promise<unknown> = Promise.resolve();
  #nextUpdate?: Promise<void>;
  #wantsEndings = false;
  #users = 0;
  #askedAt = -Infinity;
  #indexedAt = -Infinity;
  #look?: NodeJS.Timeout;
  #isClosed = false;
  /** Why DuckDB does not run here, once that is known. */
  #unsupported?: ApiError;

  constructor(core: Pick<Core, "store" | "limits" | "problems" | "log" | "sourceMaps">, dataDir: string) {
    this.#core = core;
    this.#dataDir = dataDir;
    this.#lookIn(LOOK_PERIOD_MS.asleep);
  }

  /** Answers a user's SQL. A refusal is an `ApiError`, and comes before any bytes. */
  ask(question: Question, format: ResultFormat | "json", signal?: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
    return this.#whenCurrent(mayReadEndings(question.sql), signal, async (tables) => {
      const chunks = tables.read("ask", question, format);
      const head = await chunks.next();
      const stayAwake = (): void => {
        this.#askedAt = performance.now();
      };
      return (async function* () {
        if (!head.done) yield head.value;
        for await (const chunk of chunks) {
          stayAwake();
          yield chunk;
        }
      })();
    });
  }

  async query(sql: string, signal?: AbortSignal): Promise<QueryResult> {
    return (await json(await this.ask({ sql }, "json", signal))) as QueryResult;
  }

  /** For the console's own SQL, which is not checked. A user's text goes in `$name` parameters. */
  read<Row>(sql: string, parameters: Parameters = {}, signal?: AbortSignal): Promise<Row[]> {
    const work = (tables: Remote<TableFunctions>) => tables.call("rows", sql, parameters) as Promise<Row[]>;
    return this.#whenCurrent(mayReadEndings(sql), signal, work);
  }

  compare(game: string, query: MeasureQuery, signal?: AbortSignal): Promise<MeasureComparison> {
    return this.#whenCurrent(true, signal, (tables) => tables.call("compare", game, query));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#look);
    await this.#end();
  }

  async #whenCurrent<T>(
    wantsEndings: boolean,
    signal: AbortSignal | undefined,
    work: (tables: Remote<TableFunctions>) => Promise<T>,
  ): Promise<T> {
    if (this.#users >= MAX_WAITING)
      throw new ApiError(503, `${MAX_WAITING} queries are waiting already. Try again when some have finished.`);
    this.#users++;
    try {
      for (let tries = 1; ; tries++) {
        this.#wantsEndings ||= wantsEndings;
        await this.#awaitUpdate(signal);
        const running = this.#running;
        try {
          if (!isAlive(running)) throw new ApiError(503, "The tables' process has ended. Try again.");
          return await work(running.caller.remote(signal));
        } catch (error) {
          if (tries === TRIES || signal?.aborted || !isCutShort(error, running)) throw error;
        }
      }
    } finally {
      this.#users--;
      this.#askedAt = performance.now();
    }
  }

  /** The update goes on if its caller leaves. */
  #awaitUpdate(signal?: AbortSignal): Promise<void> {
    const { store } = this.#core;
    return new Promise((resolve, reject) => {
      const giveUp = (): void => {
        const percent = Math.floor((100 * (this.#checkpoint?.lastId ?? 0)) / Math.max(1, store.lastId));
        reject(new ApiError(503, `The recording is still being indexed (${percent}% is done). Try again shortly.`));
      };
      let extensions = 0;
      // On a busy host a process of low priority is slow to start, which says nothing of how much there is to index.
      const timer = setTimeout(() => {
        if (this.#running?.hasOpened || ++extensions > MOST_START_EXTENSIONS) giveUp();
        else timer.refresh();
      }, queryLimits.timeoutMs).unref();
      signal?.addEventListener("abort", giveUp);
      if (signal?.aborted) giveUp();
      this.#update()
        .then(resolve, reject)
        .finally(() => {
          clearTimeout(timer);
          signal?.removeEventListener("abort", giveUp);
        });
    });
  }

  /** Resolves after an update that began later than the call. Callers that wait together share one. */
  #update(): Promise<void> {
    this.#nextUpdate ??= this.#inTurn(async () => {
      const sessions = this.#wantsEndings ? this.runningSessions() : undefined;
      [this.#nextUpdate, this.#wantsEndings] = [undefined, false];
      for (let tries = 1; ; tries++) {
        const running = await this.#wake();
        let checkpoints = 0;
        try {
          for await (const checkpoint of running.caller.remote().read("update", sessions)) {
            running.hasOpened = true;
            this.#checkpoint = checkpoint;
            checkpoints++;
          }
          return;
        } catch (error) {
          const isWorthRetry = tries < (checkpoints > 1 ? TRIES_WITH_PROGRESS : TRIES) && isCutShort(error, running);
          await this.#end();
          if (isWorthRetry) continue;
          if (error instanceof ApiError && error.status === UNSUPPORTED) this.#unsupported = error;
          if (error instanceof ApiError) throw error;
          throw new ApiError(503, `The tables cannot be brought up to date: ${(error as Error).message}`);
        }
      }
    });
    return this.#nextUpdate;
  }

  #inTurn(step: () => Promise<void>): Promise<void> {
    const done = this.#lastUpdate.then(step);
    this.#lastUpdate = done.catch(() => {});
    return done;
  }

  async #wake(): Promise<Running> {
    if (this.#unsupported) throw this.#unsupported;
    const running = this.#running;
    if (isAlive(running) && (!running.hasOpened || existsSync(tablesFile(this.#dataDir)))) return running;
    await this.#end();
    if (this.#isClosed) throw new ApiError(503, "The console is stopping.");
    const { limits, log } = this.#core;
    this.#running = startBackgroundProcess<ConsoleFunctions, TableFunctions>("tables", log, {
      setup: () => ({ dataDir: this.#dataDir, limits }),
      changes: (from) => this.#changes(from),
      ...tablesMapFunctions(this.#core.sourceMaps),
    });
    this.#lookIn(LOOK_PERIOD_MS.awake);
    return this.#running;
  }

  async *#changes(from?: Checkpoint): AsyncIterable<Change[]> {
    for await (const batch of this.#core.store.changes(followedKinds, from)) {
      if (batch.some(removesEvents)) this.removals++;
      const end = this.#mayWork() ? -1 : batch.findIndex(({ type }) => type === "checkpoint");
      if (end >= 0) return yield batch.slice(0, end + 1);
      yield batch;
    }
  }

  /** Every commit of the tables is whole, so the process may be ended at any moment. */
  async #end(): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    await running?.end();
  }

  #lookIn(ms: number): void {
    clearTimeout(this.#look);
    if (this.#isClosed) return;
    this.#look = setTimeout(async () => {
      try {
        await this.#keepUp();
        this.#lookIn(this.#running ? LOOK_PERIOD_MS.awake : LOOK_PERIOD_MS.asleep);
      } catch (error) {
        if (this.#isClosed) return;
        this.#core.problems.report("tables", (error as Error).message);
        if (this.#unsupported) clearTimeout(this.#look);
        else this.#lookIn(LOOK_PERIOD_MS.failed);
      }
    }, ms).unref();
  }

  async #keepUp(): Promise<void> {
    if (await this.#isDue()) {
      await this.#update();
      this.#indexedAt = performance.now();
    }
    await this.#inTurn(async () => {
      const isIdle = (): boolean =>
        !this.#isWanted() && (performance.now() - this.#indexedAt > IDLE_MS || !this.#mayWork());
      if (!isIdle()) return;
      if (isAlive(this.#running)) await this.#running.caller.remote().call("settle");
      if (isIdle()) await this.#end();
    });
  }

  #isWanted(): boolean {
    return this.#users > 0 || performance.now() - this.#askedAt <= IDLE_MS;
  }

  /** Indexing also works the console's own threads, which a low priority does not hold back. Recording goes first. */
  #mayWork(): boolean {
    return this.#isWanted() || this.#spareCore.exists;
  }

  async #isDue(): Promise<boolean> {
    const { store } = this.#core;
    if (store.usage().state === "diskFull" || !this.#mayWork()) return false;
    const exists = existsSync(tablesFile(this.#dataDir));
    // Only the file knows how far an earlier run came.
    if (exists && !this.#checkpoint) return true;
    const { messages, hasRemovals } = await store.changeBacklog(followedKinds, exists ? this.#checkpoint : undefined);
    return hasRemovals || messages >= LEAST_BACKLOG_MESSAGES;
  }
}

/** Other SQL is spared a walk through all live devices. */
const mayReadEndings = (sql: string): boolean => /\bsessions\b/i.test(sql);

const removesEvents = (change: Change): boolean =>
  change.type === "session" && (!change.listing || change.removed.some(({ kind }) => kind === "event"));

const isAlive = (running?: Running): running is Running => running?.caller.isClosed === false;

const isCutShort = (error: unknown, running?: Running): boolean =>
  error instanceof ApiError && error.status === 503 && !isAlive(running);
