import { statSync } from "node:fs";
import { join } from "node:path";
import type { Session } from "../../shared/api/sessions.ts";
import type { UpKind } from "../../shared/protocol/registry.ts";
import type { SummaryPage } from "./summary-page.ts";
import type { Fate } from "./worker/catalogue/session-end.ts";

// The types by which data derived from the recording keeps up with it. The only such follower is the tables for SQL.

/** How far the follower has come. Plain data, which it saves together with what it has derived. */
export interface Checkpoint {
  /** The id of the last message that it has read. */
  lastId: number;
  /** The last row of the log of changes, and that row's random stamp, which no other store's row has. */
  changeId: number;
  stamp: number;
  /**
   * Messages up to this id were read before any later row of the log was written, so no later removal has hidden one.
   */
  seenId: number;
  /**
   * Only during the first read, which also fetches summaries of trimmed frames: the last session that it has covered.
   */
  pastSession?: string;
}

export interface FollowedKinds {
  /** Each message of these is given once. */
  messages: UpKind[];
  /** These are given as a window for each span that has changed, since one of their messages means nothing alone. */
  windows: UpKind[];
}

/** Whole seconds of session time, without `toT`. A span of `profile` stands for the per-second summaries. */
export interface Span {
  kind: UpKind;
  fromT: number;
  toT: number;
}

/** Both ends are included. */
export interface IdRange {
  kind: UpKind;
  firstId: number;
  lastId: number;
}

/** What the follower must discard of a session. The data that replaces it follows. */
export interface SessionChange {
  path: string;
  /** Absent if the session is gone. */
  listing?: Session & Fate;
  /** Everything of the session must be discarded. */
  isWhole?: true;
  spans: Span[];
  removed: IdRange[];
}

/** Changes come in pages: some sessions, then their data, and then the checkpoint to save with them. */
export type Change =
  | ({ type: "session" } & SessionChange)
  | { type: "messages"; block: Uint8Array }
  | { type: "window"; path: string; span: Span; block: Uint8Array }
  | { type: "summaries"; path: string; page: SummaryPage }
  | { type: "checkpoint"; checkpoint: Checkpoint }
  /** The read stopped, since more might exceed the size cap. The next one makes room, and goes on towards `endId`. */
  | { type: "paused"; endId: number }
  /** The checkpoint is another store's, or too old, so the follower must begin again. */
  | { type: "lost" };

export interface Backlog {
  /** Roughly how many messages wait. It leaves out the journal, and stops counting at some tens of thousands. */
  messages: number;
  hasRemovals: boolean;
}

/** Past this share of the size cap, the tables' file is built again whenever trimming has left much of it empty. */
export const LARGE_TABLES_SHARE = 0.5;

export const tablesFolder = (dataDir: string): string => join(dataDir, "tables");
export const tablesFile = (dataDir: string): string => join(tablesFolder(dataDir), "tables.duckdb");

export const tablesBytes = (dataDir: string): number =>
  ["", ".wal"].reduce((sum, end) => sum + sizeOf(tablesFile(dataDir) + end), 0);

function sizeOf(path: string): number {
  try {
    return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  } catch {
    // A fault in the tables' folder must not disturb the recording.
    return 0;
  }
}
