import { Pace } from "../pace.ts";
import type { Database } from "../sqlite/database.ts";
import { ABSENT, PAST_PATHS, type Place, type Search, type Test } from "./search.ts";
import { MOST_SORTED, type Part, partsFor, SCANNED_ROWS } from "./search-parts.ts";

/** This many rows take SQLite a millisecond or two. */
const WALKED_ROWS = 500;
/** With fewer matches than this in a step of the walk, sorting all matches is quicker. */
const SPARSE_MATCHES = 10;
/** Switch to sorting after this many sparse steps. One is not enough, since a step in reverse order may be short. */
const SPARSE_STEPS = 2;
const FIRST: Place = [-Infinity, -Infinity, ""];
const LAST: Place = [Infinity, Infinity, ""];

/** Makes a text safe to store in a list. libsql cuts text at a NUL, and cannot take half a surrogate pair. */
export const searchText = (text: string): string => text.replace(/[\0\p{Surrogate}]/gu, "\ufffd");

export const byPlace = (a: Place, b: Place): number => a[0] - b[0] || a[1] - b[1] || (a[2] < b[2] ? -1 : 1);

function orderOf({ column, reversed }: Search): string {
  if (reversed) return `iif(${column} = ${ABSENT}, ${column}, -${column})`;
  return column === "rank" ? "0" : column;
}

/** The matching rows of `source`, which names a list and may narrow it with `more`. */
export function placesIn(db: Database, search: Search, source: string, more: Test[] = [], limit?: number): Place[] {
  const { prefix } = search;
  const tests: Test[] = [
    ...more,
    ...(prefix ? [["+path BETWEEN ? AND ?", prefix, prefix + PAST_PATHS] as Test] : []),
    ...search.tests,
  ];
  const rows = db.all<{ value: number; rank: number; path: string }>(
    `SELECT ${orderOf(search)} AS value, rank, path FROM ${source} WHERE ${tests.map(([sql]) => sql).join(" AND ") || "1"}
     ${limit === undefined ? "" : "ORDER BY +value, +rank, +path LIMIT ?"}`,
    ...tests.flatMap(([, ...values]) => values),
    ...(limit === undefined ? [] : [limit]),
  );
  return rows.map(({ value, rank, path }): Place => [value, rank, path]).sort(byPlace);
}

interface Step {
  found: Place[];
  /** Where the next step starts. Absent if the list has ended. */
  end?: Place;
}

/** The next `rows` rows of the index up to the place `last`, and where they end unless the list ends first. */
function stretch(db: Database, search: Search, after: Place, last: Place, rows: number): { part: Part; end?: Place } {
  const { list, column } = search;
  const source = `${list} INDEXED BY ${list}By${column}`;
  const skipped = Number(column === "rank");
  const [columns, marks] = [
    [column, "rank", "path"],
    ["?", "?", "?"],
  ].map((parts) => parts.slice(skipped).join());
  const upTo = (place: Place): Test => [
    `(${columns}) > (${marks}) AND (${columns}) <= (${marks})`,
    ...[...after.slice(skipped), ...place.slice(skipped)],
  ];
  const [sql, ...values] = upTo(last);
  const row = db.get<{ value: number; rank: number; path: string }>(
    `SELECT ${skipped ? 0 : column} AS value, rank, path FROM ${source} WHERE ${sql}
     ORDER BY ${columns} LIMIT 1 OFFSET ${rows}`,
    ...values,
  );
  const end: Place | undefined = row && [row.value, row.rank, row.path];
  return { part: [source, upTo(end ?? last)], end };
}

/** Takes one step along the index, and returns the matches in it. */
function walk(db: Database, search: Search, after: Place, last = LAST): Step {
  const { part, end } = stretch(db, search, after, last, WALKED_ROWS);
  return { found: placesIn(db, search, part[0], [part[1]]), end };
}

/** Skips up to `most` matches for an offset, as far as the index alone can count them. */
export async function passOver(db: Database, search: Search, most: number): Promise<{ after: Place; count: number }> {
  const { prefix, tests, reversed } = search;
  const pace = new Pace();
  let [after, count] = [FIRST, 0];
  for (; tests.length === 0 && !reversed && most - count > SCANNED_ROWS; await pace.rest()) {
    const { part, end } = stretch(db, search, after, LAST, SCANNED_ROWS - 1);
    if (!end) break;
    const [source, [span, ...values]] = part;
    const sql = `SELECT count(*) AS count FROM ${source} WHERE ${span} AND +path BETWEEN ? AND ?`;
    count += prefix
      ? (db.get<{ count: number }>(sql, ...values, prefix, prefix + PAST_PATHS)?.count ?? 0)
      : SCANNED_ROWS;
    after = end;
  }
  return { after, count };
}

/**
 * Like `walk`, in reverse order. Rows with equal values keep their forward order, so the current value is finished
 * first.
 */
function walkBack(db: Database, search: Search, [value, rank, path]: Place): Step {
  const { list, column } = search;
  const source = `${list} INDEXED BY ${list}By${column}`;
  const stored = value === ABSENT ? ABSENT : -value;
  const ofValue =
    column === "rank"
      ? { found: placesIn(db, search, source, [["rank = ? AND (rank, +path) > (?, ?)", stored, rank, path]]) }
      : walk(db, search, [stored, rank, path], [stored, Infinity, ""]);
  if (ofValue.end) return { found: ofValue.found, end: [value, ofValue.end[1], ofValue.end[2]] };
  if (value === ABSENT) return ofValue;
  const below = Math.min(stored, ABSENT);
  const next = db.get<{ value: number }>(
    `SELECT ${column} AS value FROM ${source} WHERE ${column} < ? ORDER BY ${column} DESC LIMIT 1 OFFSET ${WALKED_ROWS}`,
    below,
  )?.value;
  const between = placesIn(db, search, source, [[`${column} < ? AND ${column} > ?`, below, next ?? -Infinity]]);
  return { found: [...ofValue.found, ...between], end: [next === undefined ? ABSENT : -next, -Infinity, ""] };
}

/** The first `count` matches past a place, found by reading every row that may match. */
async function scan(db: Database, search: Search, after: Place, count: number, pace: Pace): Promise<Step> {
  const place = `(+${orderOf(search)}, +rank, +path)`;
  let best: Place[] = [];
  for await (const [source, part] of partsFor(db, search, () => [after, best[count - 1] ?? LAST], pace)) {
    const tests: Test[] = [
      ...search.tests,
      [`${place} < (?, ?, ?)`, ...(best[count - 1] ?? LAST)],
      [`${place} > (?, ?, ?)`, ...after],
    ];
    const found = placesIn(db, { ...search, tests }, source, [part], count);
    if (found.length > 0)
      best = [...new Map([...best, ...found].map((one) => [one[2], one])).values()].sort(byPlace).slice(0, count);
    await pace.rest();
  }
  return { found: best, end: best[count - 1] };
}

/** The matching rows in order. It works in short steps, so commits run in between however long the list is. */
export async function* searchList(db: Database, search: Search): AsyncGenerator<Place[]> {
  const pace = new Pace();
  const count = Math.min(MOST_SORTED, search.expected);
  let sparseSteps = 0;
  for (let after: Place | undefined = search.after ?? FIRST; after; await pace.rest()) {
    const scans: boolean = sparseSteps === SPARSE_STEPS;
    const step: Step = scans
      ? await scan(db, search, after, count, pace)
      : (search.reversed ? walkBack : walk)(db, search, after);
    after = step.end;
    sparseSteps = scans || step.found.length >= SPARSE_MATCHES ? 0 : sparseSteps + 1;
    yield step.found;
  }
}
