import { randomInt } from "node:crypto";
import type { UpKind } from "../../../../shared/protocol/registry.ts";
import type { Checkpoint } from "../../changes.ts";
import type { Steps } from "../pace.ts";
import { type Database, isDiskFault } from "../sqlite/database.ts";

// The log of changes to the recording other than new messages, which are found by their ids. It stays empty, and costs
// nothing, until a follower first reads.

/** The log keeps this many rows. A follower that is further behind begins again. */
const KEPT_ROWS = 200_000;
const FORGOTTEN_AT_ONCE = 500;

/** Without a session it marks an opening of the store, at the message `lastId`. */
export interface LoggedChange {
  id: number;
  stamp: number;
  session: string | null;
  /** `messages` and `summaries` were removed. After `whole`, anything of the session may differ. */
  what: "opened" | "listing" | "messages" | "summaries" | "whole";
  kind: UpKind;
  firstId: number;
  lastId: number;
  fromT: number;
  toT: number;
}

const newStamp = (): number => randomInt(2 ** 47);

function note(db: Database, change: Partial<LoggedChange> & Pick<LoggedChange, "what">): void {
  const { session, what, kind, firstId, lastId, fromT, toT } = change;
  const values = [session, what, kind, firstId, lastId, fromT, toT].map((value) => value ?? null);
  const id = db.run("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", newStamp(), ...values);
  if (id > KEPT_ROWS) db.run("DELETE FROM changes WHERE id <= ?", id - KEPT_ROWS);
}

export const lastChange = (db: Database): LoggedChange | undefined =>
  db.get("SELECT * FROM changes ORDER BY id DESC LIMIT 1");

const isFollowed = (db: Database): boolean => db.get("SELECT 1 FROM changes LIMIT 1") !== undefined;

export function noteChange(db: Database, change: Parameters<typeof note>[1]): void {
  if (isFollowed(db)) note(db, change);
}

/** Call it while the chunk still has its row. */
export function noteChunkRemoval(db: Database, id: number): void {
  const sql = "SELECT session, kind, firstId, lastId, fromT, toT FROM chunks WHERE id = ? AND session IS NOT NULL";
  const chunk = db.get<LoggedChange>(`${sql} AND EXISTS (SELECT 1 FROM changes)`, id);
  if (chunk) note(db, { ...chunk, what: "messages" });
}

/** Logs a change outside any transaction, and ignores a full disk. */
export function noteIfRoom(db: Database, change: Parameters<typeof note>[1]): void {
  try {
    noteChange(db, change);
  } catch (error) {
    if (!isDiskFault(error)) throw error;
  }
}

/** The checkpoint of a follower that has nothing yet. */
export function firstCheckpoint(db: Database, lastId: number): Checkpoint {
  if (!isFollowed(db)) db.transaction(() => note(db, { what: "opened", lastId }), true);
  const { id, stamp } = lastChange(db) as LoggedChange;
  return { lastId: 0, seenId: 0, changeId: id, stamp, pastSession: "" };
}

export const isInLog = (db: Database, { changeId, stamp }: Checkpoint): boolean =>
  db.get("SELECT 1 FROM changes WHERE id = ? AND stamp = ?", changeId, stamp) !== undefined;

export function* forgetChangesBefore(db: Database, changeId: number): Steps {
  const firstId = (): number => db.get<{ id: number }>("SELECT id FROM changes ORDER BY id LIMIT 1")?.id ?? Infinity;
  while (firstId() + FORGOTTEN_AT_ONCE <= changeId) {
    db.run("DELETE FROM changes WHERE id < ?", firstId() + FORGOTTEN_AT_ONCE);
    yield;
  }
}
