import type { Pace } from "../pace.ts";
import type { Database } from "../sqlite/database.ts";
import { PAST_PATHS, type Place, type Search, type Test } from "./search.ts";
import { BLOCK, blocksOf, idsIn, type WordList, type WordQuery, wordQuery } from "./word-index.ts";

// Rows for each step, chosen so that each takes SQLite a millisecond or two.
export const SCANNED_ROWS = 8000;
export const MOST_SORTED = 5000;
const LOOKED_UP_ROWS = 1000;
/** With more candidates than this, reading the whole list is as quick as looking each one up. */
const MOST_LOOKED_UP = 100_000;

/** Some rows of the list, few enough to read in one step. */
export type Part = [source: string, test: Test];

/** The rows under the prefix that an index has in order of path. */
function* byPath(db: Database, { prefix }: Search, source: string, only: string, rows: number): Iterable<Part> {
  const span = `${only} AND path >= ? AND path < ?`;
  for (let from: string | undefined = prefix; from !== undefined; ) {
    const to: string | undefined = db.get<{ path: string }>(
      `SELECT path FROM ${source} WHERE ${span} ORDER BY path LIMIT 1 OFFSET ${rows}`,
      ...[from, prefix + PAST_PATHS],
    )?.path;
    yield [source, [span, from, to ?? prefix + PAST_PATHS]];
    from = to;
  }
}

const withIds = (list: WordList, ids: number[]): Part => [
  `${list} INDEXED BY ${list}ByWords`,
  ["words IN (SELECT value FROM json_each(?))", JSON.stringify(ids)],
];

/** Returns the first and the last place that the search still needs. */
type Wanted = () => [Place, Place];

/**
 * The parts for an order by time. A block's rows are mostly of one time, so once enough are found the other blocks are
 * skipped, and a word costs little however many old rows have it.
 */
async function* byBlock(db: Database, search: Search, query: WordQuery, wanted: Wanted, pace: Pace) {
  const { list, reversed } = search;
  const source = `${list} INDEXED BY ${list}ByBlock`;
  const sign = reversed ? -1 : 1;
  const [span, order] = [`${BLOCK} = ? AND rank BETWEEN ? AND ?`, `ORDER BY rank ${reversed ? "DESC" : ""}`];
  const between = (block: number, from: number, to: number): Test =>
    reversed ? [span, block, -to, -from] : [span, block, from, to];
  const timeOf = (place: Place): number => place[reversed ? 0 : 1];
  function timeAt(block: number, from: number, offset: number): number | undefined {
    const [sql, ...values] = between(block, from, timeOf(wanted()[1]));
    const row = db.get<{ rank: number }>(
      `SELECT rank FROM ${source} WHERE ${sql} ${order} LIMIT 1 OFFSET ?`,
      ...values,
      offset,
    );
    return row && sign * row.rank;
  }
  for (const block of blocksOf(db, list, reversed)) {
    await pace.rest();
    let from = timeAt(block, timeOf(wanted()[0]), 0);
    if (from === undefined) continue;
    const ids = idsIn(db, list, block, query, LOOKED_UP_ROWS);
    if (ids.length < LOOKED_UP_ROWS) {
      if (ids.length > 0) yield withIds(list, ids);
      continue;
    }
    while (from !== undefined) {
      const to: number | undefined = timeAt(block, from, LOOKED_UP_ROWS);
      yield [source, between(block, from, to ?? timeOf(wanted()[1]))] satisfies Part;
      from = to === undefined ? to : to + Math.max(Math.abs(to) * Number.EPSILON, Number.MIN_VALUE);
    }
  }
}

/** The ids of the rows that may match. Undefined if they are too many to be worth looking up. */
async function idsWith(db: Database, list: WordList, query: WordQuery, pace: Pace): Promise<number[] | undefined> {
  const ids: number[] = [];
  for (const block of blocksOf(db, list)) {
    if (ids.push(...idsIn(db, list, block, query)) > MOST_LOOKED_UP) return undefined;
    await pace.rest();
  }
  return ids;
}

/** Parts of the list that together hold every match, and as few other rows as the indexes allow. */
export async function* partsFor(db: Database, search: Search, wanted: Wanted, pace: Pace): AsyncGenerator<Part> {
  const { list, prefix, needles, narrowings = [] } = search;
  const [whole, byWords] = [`${list} NOT INDEXED`, `${list} INDEXED BY ${list}ByWords`];
  const narrow = narrowings.map(([index, test]): Part => [`${list} INDEXED BY ${list}By${index}`, test]);
  if (prefix) narrow.push([whole, ["path >= ? AND path < ?", prefix, prefix + PAST_PATHS]]);
  const few = narrow.find(
    ([source, [sql, ...values]]) =>
      !db.get(`SELECT 1 FROM ${source} WHERE ${sql} LIMIT 1 OFFSET ${MOST_SORTED}`, ...values),
  );
  if (few) return yield few;
  // The rows that are not yet indexed come first, so that one which is indexed meanwhile is not missed.
  yield* byPath(db, search, byWords, "words IS NULL", LOOKED_UP_ROWS);
  const query = wordQuery(db, list, needles);
  if (query && search.column === "rank") return yield* byBlock(db, search, query, wanted, pace);
  const ids = query && (await idsWith(db, list, query, pace));
  if (!ids) return yield* byPath(db, search, whole, "1", SCANNED_ROWS);
  for (let at = 0; at < ids.length; at += LOOKED_UP_ROWS) yield withIds(list, ids.slice(at, at + LOOKED_UP_ROWS));
}
