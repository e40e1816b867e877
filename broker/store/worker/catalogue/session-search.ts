import { type ListedSession, lengthMsOf, type Session, type SessionQuery } from "../../../../shared/api/sessions.ts";
import { sessionPath } from "../../../../shared/protocol/topics.ts";
import type { SessionSearch } from "../../store.ts";
import { ABSENT, type Place, type Search, type Test } from "../lists/search.ts";
import { byPlace, passOver, placesIn, searchList, searchText } from "../lists/search-list.ts";
import { unlist } from "../lists/word-index.ts";
import { Pace } from "../pace.ts";
import type { Parts } from "../parts.ts";
import type { Database } from "../sqlite/database.ts";
import { createEndingTables, ENDING, noteRunning, withEndings } from "./endings.ts";
import type { Fate } from "./session-end.ts";

/** The list of saved sessions, and the temporary list of those that have messages in the journal. */
type List = "sessionList" | "liveSessionList";

const MAX_WORDS = 32;
/** Only sessions that last longer than this are in the index by duration. */
const SHORT_SPAN_MS = 3_600_000;
const PAGE_SESSIONS = 250;

/** JSON holds no line break, so a search can match a whole tag between two of them. */
const tagLines = (tags: string[]): string => `\n${tags.map((tag) => JSON.stringify(tag)).join("\n")}\n`;

/**
 * Marks a session with a bug report, as a search word and as a line after its tags. It has no quotes, so no tag equals
 * it.
 */
const REPORTED = "reported";

export function createLiveList(db: Database): void {
  db.exec(`CREATE TEMP TABLE liveSessionList AS SELECT * FROM sessionList LIMIT 0;
    CREATE UNIQUE INDEX temp.liveSessionListByPath ON liveSessionList (path)`);
  createEndingTables(db);
}

export function listSession(db: Database, list: List, found: Session, { fate, onlineAt }: Fate): void {
  const path = sessionPath(found);
  const { game, device, session, build, platform, tags, name, note, startedAt } = found;
  const reports = found.reports.length > 0 ? [REPORTED, ...found.reports.map((report) => report.note)] : [];
  const text = [game, device, session, build, platform, ...tags, name, note, found.imported && "imported", ...reports]
    .filter(Boolean)
    .join("\n")
    .toLowerCase();
  const words = list === "sessionList" ? unlist(db, list, path, searchText(text)) : null;
  db.run(
    `REPLACE INTO ${list} VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    ...[path, -startedAt, startedAt + found.durationMs, -lengthMsOf(found), -found.errors, -(found.p95Ms ?? -ABSENT)],
    ...[
      Number(found.pinned),
      JSON.stringify(build) ?? null,
      tagLines(tags) + (reports[0] ?? ""),
      searchText(text),
      words,
    ],
    ...[`${game}/${device}`, fate, onlineAt ?? null],
  );
}

/** The pages show a session as "game / device · note", and a path has slashes too. */
const wordsOf = (search = ""): string[] => (search.toLowerCase().match(/[^\s/·]+/g) ?? []).slice(0, MAX_WORDS);

/**
 * Limits a search by start time. A session that overlaps the range cannot begin earlier than the longest session's
 * length before it.
 */
function startsFor(db: Database, { from = -Infinity, to = Infinity }: SessionQuery): Test {
  const sql = `SELECT max(endedAt + rank) AS ms FROM sessionList WHERE endedAt + rank > ${SHORT_SPAN_MS}`;
  return ["rank > ? AND rank <= ?", -to, (db.get<{ ms: number | null }>(sql)?.ms ?? SHORT_SPAN_MS) + 1 - from];
}

function searchOf(db: Database, { session, ...query }: SessionSearch): Search {
  const { game, device, build, tag, pinned, from, to, search, sort = "startedAt", order, offset = 0 } = query;
  const given = <T>(value: T | undefined, test: (value: T) => Test): Test[] =>
    value === undefined ? [] : [test(value)];
  const narrowings: Search["narrowings"] = pinned ? [["Pinned", ["pinned = 1"]]] : [];
  if ((from ?? to) !== undefined) narrowings.push(["Rank", startsFor(db, query)]);
  return {
    list: "sessionList",
    prefix: game === undefined ? "" : searchText(device === undefined ? `${game}/` : `${game}/${device}/`),
    tests: [
      ...given(device, (id) => ["instr(path, ?) = instr(path, '/')", searchText(`/${id}/`)]),
      ...given(session, (id) => ["instr(path || ' ', ?)", searchText(`/${id} `)]),
      ...given(build, (name) => ["build = ?", JSON.stringify(name)]),
      ...given(tag, (name) => ["instr(tags, ?)", tagLines([name])]),
      ...given(query.reported, (is) => ["(instr(tags, ?) > 0) = ?", `\n${REPORTED}`, Number(is)]),
      ...given(pinned, (is) => ["pinned = ?", Number(is)]),
      ...given(from, (time) => ["endedAt >= ?", time]),
      ...given(to, (time) => ["+rank > ?", -time]),
      ...wordsOf(search).map((word): Test => ["instr(text, ?)", searchText(word)]),
      ...given(query.ending, (ending) => [`${ENDING} = ?`, ending]),
    ],
    needles: [
      ...wordsOf(search),
      ...[device, session, build, tag, query.reported && REPORTED].map((line) => (line ? `\n${line}\n` : "")),
    ].map((text) => searchText(text.toLowerCase())),
    narrowings,
    column: sort === "startedAt" ? "rank" : sort,
    reversed: order === "asc",
    expected: offset + (query.limit ?? Infinity),
  };
}

/** Merges both lists into one order, from an offset. For a session that is in both, the live row counts. */
async function* placesOf({ db, catalogue }: Parts, search: Search, offset: number): AsyncGenerator<Place[]> {
  const live = await catalogue.listLive();
  let recent = placesIn(db, search, "liveSessionList").filter(([, , path]) => live.has(path));
  const { after, count } = await passOver(db, search, offset - recent.length);
  const isPassed = (place: Place): boolean => place[2] === after[2] || byPlace(place, after) < 0;
  const inLive: Test = ["path IN (SELECT value FROM json_each(?))", JSON.stringify([...live])];
  const outdated = count > 0 ? placesIn(db, search, "sessionList NOT INDEXED", [inLive]) : [];
  let left = offset - count + outdated.filter(isPassed).length - recent.filter(isPassed).length;
  recent = recent.filter((place) => !isPassed(place));
  function pastOffset(places: Place[]): Place[] {
    const rest = places.slice(left);
    left -= places.length - rest.length;
    return rest;
  }
  for await (const saved of searchList(db, { ...search, after, expected: search.expected - offset + left })) {
    const last = saved.at(-1);
    if (!last) continue;
    const later = recent.findIndex((place) => byPlace(place, last) > 0);
    const due = later < 0 ? recent : recent.slice(0, later);
    recent = recent.slice(due.length);
    yield pastOffset([...saved.filter(([, , path]) => !live.has(path)), ...due].sort(byPlace));
  }
  yield pastOffset(recent);
}

/** The paths of the sessions that match, in pages. The caller stops at its limit. */
export async function* searchPaths(parts: Parts, query: SessionSearch): AsyncGenerator<string[]> {
  if (query.ending) await noteRunning(parts.db, query.running ?? []);
  for await (const places of placesOf(parts, searchOf(parts.db, query), query.offset ?? 0))
    yield places.map(([, , path]) => path);
}

/** The sessions that match, in pages. */
export async function* searchSessions(
  parts: Parts,
  query: SessionSearch,
): AsyncGenerator<ListedSession[], ListedSession[]> {
  const pace = new Pace();
  let left = query.limit ?? Infinity;
  let page: Session[] = [];
  for await (const paths of searchPaths(parts, query)) {
    for (const path of paths) {
      const session = parts.catalogue.listing(path);
      if (!session) continue;
      page.push(session);
      if (--left <= 0) return withEndings(parts.db, page);
      await pace.rest();
      if (page.length < PAGE_SESSIONS) continue;
      yield withEndings(parts.db, page);
      page = [];
    }
  }
  return withEndings(parts.db, page);
}
