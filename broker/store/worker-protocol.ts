import type { MessagePort } from "node:worker_threads";
import type { StoreUsage } from "../../shared/api/console.ts";
import type { Limits } from "../../shared/protocol/limits.ts";
import type { Answer, Question } from "../rpc/protocol.ts";

// What passes between the main thread and the store's worker.

export interface StoreSetup {
  dataDir: string;
  limits: Pick<Limits, "maxStoreBytes" | "maxAgeDays">;
  commitDelayMs: number;
}

/** The port for the main thread's blocking requests. `signal[0]` is set once the answer is posted. */
export interface BlockingLine {
  port: MessagePort;
  signal: Int32Array;
}

export type BlockingRequest = { table: string } & ({ keys: readonly string[] } | { prefix: string });
export type Entry = [key: string, value: Uint8Array];

/** Without a value, it deletes. */
export type TableWrite = [table: string, key: string, value?: Uint8Array];

/** The writes of one turn of the main thread, or of a part of a busy one. */
export interface Batch {
  block?: Uint8Array;
  tableWrites: TableWrite[];
}

export interface StoreStatus {
  usage: StoreUsage;
  /** Of the journal's generation that is being compacted, and of those that wait behind it. */
  compactingBytes: number;
  waitingBytes: number;
}

/** Batches share the port with questions, so that a question sees every write that was made before it. */
export type Request = ({ type: "batch" } & Batch) | Question;

export type Reply =
  | { type: "opened"; lastId: number; identity: string; damage: readonly string[]; status: StoreStatus }
  | { type: "refused"; reason: string }
  /** `batches` is how many more batches have been committed. */
  | { type: "status"; batches: number; status: StoreStatus }
  | { type: "problem"; source: string; message: string }
  | Answer;

/** A job that a worker does on a closed store, instead of running one. */
export type FileJob = { check: string } | { repair: string; to: string };

/** The error of a read that a repair has cut short. */
export const INTERRUPTED = "The store was damaged, and has been repaired while this was read. Try again.";

export const DATABASE_FILE = "playtwin.db";
