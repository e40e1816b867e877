import type { MeasureComparison, MeasureQuery } from "../../shared/api/measures.ts";
import type { Question, ResultFormat } from "../../shared/api/query.ts";
import type { Limits } from "../../shared/protocol/limits.ts";
import type { TablesMapFunctions } from "../source-maps/source-maps.ts";
import type { Change, Checkpoint, FollowedKinds } from "../store/changes.ts";

// What passes between the console and the tables' process.

export const followedKinds = {
  messages: ["event", "watch", "reported"],
  windows: ["physics"],
} satisfies FollowedKinds;

export interface TablesSetup {
  dataDir: string;
  limits: Limits;
}

export type Parameters = Record<string, string | number | boolean | null>;

export interface ConsoleFunctions extends TablesMapFunctions {
  setup(): TablesSetup;
  changes(from?: Checkpoint): AsyncIterable<Change[]>;
}

export interface TableFunctions {
  /**
   * Brings the tables up to date, and with `running` also the paths of the sessions that run. It gives the checkpoint at
   * which they begin, and each that they reach.
   */
  update(running?: string[]): AsyncIterable<Checkpoint | undefined>;
  /** A user's SQL. Nothing is given until the whole answer is known. */
  ask(question: Question, format: ResultFormat | "json"): AsyncIterable<Uint8Array>;
  /** The console's own SQL. */
  rows(sql: string, parameters: Parameters): Promise<object[]>;
  /** It reads a row for each session, which would hold up the console's main thread. */
  compare(game: string, query: MeasureQuery): Promise<MeasureComparison>;
  /** Puts the file in order before the process is ended. */
  settle(): Promise<void>;
}

/** The status of the error that says that DuckDB does not run here. */
export const UNSUPPORTED = 501;
