import type { BuildEndings, Ending, EndingsQuery } from "../../../../shared/api/endings.ts";
import { REPLAY_INFIX } from "../../../../shared/protocol/topics.ts";
import { Pace } from "../pace.ts";
import type { Parts } from "../parts.ts";
import type { Database } from "../sqlite/database.ts";
import { ENDING, endedBy, IS_SAVED_ONLY, noteRunning } from "./endings.ts";

// Saved sessions are counted by day as they are saved, so that a query has to count only the live ones.

const DAY_MS = 86_400_000;
const STEP_ROWS = 1000;
const SAVED_ENDING = endedBy("sessionList");

/** SQL for each session that meets `test` and is not a replay, as a row of `endingCounts`. */
const counted = (list: string, ending: string, sign: number, test: string): string =>
  `SELECT substr(path, 1, instr(path, '/') - 1) AS game, floor(-rank / ${DAY_MS}) * ${DAY_MS} AS day,
     coalesce(build, 'null') AS build, ${ending} AS ending, ${sign} AS count, -rank AS last
   FROM ${list} WHERE ${test} AND owner NOT GLOB '*${REPLAY_INFIX}${"[0-9a-f]".repeat(8)}'`;

/** Adding or deleting a session can change the ending of only one other: the one that its device was last online in. */
const ITSELF_AND_LATEST = `path IN (SELECT ?1 UNION SELECT path FROM sessionList WHERE owner = ?2 AND fate = 'open'
  AND onlineAt = (SELECT onlineAt FROM sessionList WHERE owner = ?2 AND path != ?1 ORDER BY onlineAt DESC LIMIT 1))`;

const [SUBTRACT, ADD] = [-1, 1].map(
  (sign) => `INSERT INTO endingCounts ${counted("sessionList", SAVED_ENDING, sign, ITSELF_AND_LATEST)}
    ON CONFLICT DO UPDATE SET count = count + excluded.count, last = max(last, excluded.last)`,
) as [string, string];

/** Runs a change to a row of `sessionList`, and updates the counts. Every such change must go through this. */
export function recounting(db: Database, path: string, change: () => unknown): void {
  const owner = path.slice(0, path.lastIndexOf("/"));
  db.run(SUBTRACT, path, owner);
  change();
  db.run(ADD, path, owner);
  db.run("DELETE FROM endingCounts WHERE count = 0");
}

const added = (rows: string[]): string =>
  `SELECT game, build, ending, sum(count) AS count, max(last) AS last FROM (${rows.join(" UNION ALL ")})
   WHERE ?3 IS NULL OR game = ?3 GROUP BY 1, 2, 3 HAVING sum(count) > 0`;

const BEGUN = "rank <= -?1 AND rank > -?2";
const LIVE = counted("liveSessionList", ENDING, 1, BEGUN);
const BY_ROWS = added([LIVE, counted("sessionList", ENDING, 1, `${BEGUN} AND ${IS_SAVED_ONLY}`)]);

const IS_OUTDATED = "path IN outdated AND +rank <= -?1 AND +rank > -?2";
/** This is one statement, so that a session which is being saved counts exactly once. */
const BY_DAYS = `WITH outdated AS (
    SELECT path FROM liveSessionList UNION SELECT id FROM runningSessions UNION
    SELECT saved.path FROM (SELECT DISTINCT owner AS d FROM liveSessionList) CROSS JOIN sessionList AS saved
    ON owner = d AND onlineAt = (SELECT max(onlineAt) FROM sessionList WHERE owner = d)
  ) ${added([
    "SELECT * FROM endingCounts WHERE day >= ?1 AND day < ?2",
    counted("sessionList", SAVED_ENDING, -1, IS_OUTDATED),
    counted("sessionList", ENDING, 1, `${IS_OUTDATED} AND ${IS_SAVED_ONLY}`),
    LIVE,
  ])}`;

interface CountRow {
  game: string;
  build: string;
  ending: Ending;
  count: number;
  last: number;
}

/** Counts the sessions of a part of a day from their rows, in steps from its end. */
async function countRows(db: Database, from: number, to: number, game: string | null): Promise<CountRow[]> {
  const [pace, rows] = [new Pace(), [] as CountRow[]];
  for (let end = to; from < end; await pace.rest()) {
    const sql = `SELECT -rank AS time FROM sessionList WHERE ${BEGUN} ORDER BY rank LIMIT 1 OFFSET ${STEP_ROWS}`;
    const start = db.get<{ time: number }>(sql, from, end)?.time ?? from;
    rows.push(...db.all<CountRow>(BY_ROWS, start, end, game));
    end = start;
  }
  return rows;
}

export async function countEndings(
  { db, catalogue }: Parts,
  { game, from = -Infinity, to = Infinity }: EndingsQuery,
  running: readonly string[],
): Promise<BuildEndings[]> {
  await Promise.all([catalogue.listLive(), noteRunning(db, running)]);
  const daysFrom = Math.min(to, Math.ceil(from / DAY_MS) * DAY_MS);
  const daysTo = Math.max(daysFrom, Math.floor(to / DAY_MS) * DAY_MS);
  const rows = [
    ...db.all<CountRow>(BY_DAYS, daysFrom, daysTo, game ?? null),
    ...(await countRows(db, from, daysFrom, game ?? null)),
    ...(await countRows(db, daysTo, to, game ?? null)),
  ];
  const builds = new Map<string, Omit<BuildEndings, "crashFree">>();
  for (const row of rows.sort((a, b) => b.last - a.last)) {
    const build = JSON.parse(row.build) ?? undefined;
    const none = { game: row.game, build, running: 0, clean: 0, crashed: 0, unknown: 0 };
    const counts = builds.get(`${row.game}/${row.build}`) ?? none;
    counts[row.ending] += row.count;
    builds.set(`${row.game}/${row.build}`, counts);
  }
  return Array.from(builds.values(), (counts) => {
    const known = counts.clean + counts.crashed;
    return { ...counts, crashFree: known > 0 ? counts.clean / known : undefined };
  });
}
