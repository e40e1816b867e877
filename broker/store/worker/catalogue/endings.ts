import type { Ending } from "../../../../shared/api/endings.ts";
import type { ListedSession, Session } from "../../../../shared/api/sessions.ts";
import { sessionPath } from "../../../../shared/protocol/topics.ts";
import { Pace } from "../pace.ts";
import type { Database } from "../sqlite/database.ts";

// A session's ending depends on the other sessions of its device, so it is worked out from the lists when it is read.

const STEP_ROWS = 1000;
export const IS_SAVED_ONLY = "path NOT IN (SELECT path FROM liveSessionList)";

const hasLater = (list: string): string =>
  `EXISTS (SELECT 1 FROM (SELECT owner AS d, onlineAt AS at FROM ${list}) WHERE d = owner AND at > onlineAt)`;

/** SQL for the ending of a session that is not running, judged by the sessions in these lists. */
export const endedBy = (...lists: string[]): string =>
  `CASE WHEN fate != 'open' THEN fate WHEN ${lists.map(hasLater).join(" OR ")} THEN 'crashed' ELSE 'unknown' END`;

const ENDED = endedBy("liveSessionList", "sessionList");

/** SQL for the ending of a row of either list. "Running" is as of the last `noteRunning`. */
export const ENDING = `iif(path IN (SELECT id FROM runningSessions), 'running', ${ENDED})`;

export function createEndingTables(db: Database): void {
  db.exec(`CREATE TEMP TABLE runningSessions (id TEXT PRIMARY KEY, notedAt REAL) WITHOUT ROWID;
    CREATE INDEX temp.liveSessionListByOnlineAt ON liveSessionList (owner, onlineAt)`);
}

/** Records which sessions are running. Only the main thread knows that, so it passes them in. */
export async function noteRunning(db: Database, paths: readonly string[]): Promise<void> {
  const [pace, notedAt] = [new Pace(), performance.now()];
  for (let at = 0; at < paths.length; at += STEP_ROWS) {
    const sql = `INSERT INTO runningSessions SELECT value, ?1 FROM json_each(?2) WHERE true
      ON CONFLICT DO UPDATE SET notedAt = max(notedAt, ?1)`;
    db.run(sql, notedAt, JSON.stringify(paths.slice(at, at + STEP_ROWS)));
    await pace.rest();
  }
  db.run("DELETE FROM runningSessions WHERE notedAt < ?", notedAt);
}

/** Adds each session's ending, which is never `running` here. The live list must be up to date. */
export function withEndings(db: Database, sessions: Session[]): ListedSession[] {
  const select = (list: string): string =>
    `SELECT path, ${ENDED} AS ending FROM ${list} WHERE path IN (SELECT value FROM json_each(?1))`;
  const sql = `${select("liveSessionList")} UNION ALL ${select("sessionList")} AND ${IS_SAVED_ONLY}`;
  const rows = db.all<{ path: string; ending: Ending }>(sql, JSON.stringify(sessions.map(sessionPath)));
  const found = new Map(rows.map(({ path, ending }) => [path, ending]));
  return sessions.map((session) => ({ ...session, ending: found.get(sessionPath(session)) ?? "unknown" }));
}
