import { type FrameSummary, mergeSummaries } from "../../../../shared/analysis/summary.ts";
import type { Range } from "../../../../shared/protocol/message.ts";
import { type SummaryPage, summariesIn } from "../../summary-page.ts";
import { noteChange } from "../changes/change-log.ts";
import { readStored } from "../damage/checks.ts";
import { Pace } from "../pace.ts";
import { checkStored, compress } from "../recording/compression.ts";
import type { Generation } from "../recording/generation.ts";
import type { Database } from "../sqlite/database.ts";

// A row holds one minute of a session's per-second summaries, as a JSON array in order of time. The current minute has
// a row for each generation instead: a large fleet has twenty in a minute, and each would rewrite all before it.
const MINUTE_MS = 60_000;
const PAGE_MINUTES = 20;
/** A few seconds' row will soon be joined to the others, and is not worth compressing. */
const PLAIN_UP_TO_BYTES = 4096;

function byMinute(summaries: FrameSummary[]): Map<number, FrameSummary[]> {
  const minutes = new Map<number, FrameSummary[]>();
  for (const summary of summaries) {
    const minute = Math.floor(summary.t / MINUTE_MS);
    if (!minutes.get(minute)?.push(summary)) minutes.set(minute, [summary]);
  }
  return minutes;
}

function merged(rows: ArrayBuffer[], more: FrameSummary[]): FrameSummary[] {
  const seconds = new Map<number, FrameSummary>();
  for (const summary of [...summariesIn(rows), ...more]) {
    const known = seconds.get(summary.t);
    seconds.set(summary.t, known ? mergeSummaries(known, summary) : summary);
  }
  return [...seconds.values()].sort((a, b) => a.t - b.t);
}

export function checkedMinute(data: ArrayBuffer): ArrayBuffer {
  readStored("A minute of summaries", () => checkStored(data) || summariesIn([data]));
  return data;
}

function loadMinute(db: Database, session: string, minute: number): ArrayBuffer[] {
  const sql = "SELECT data FROM summaries WHERE session = ? AND minute = ? ORDER BY generation";
  return db.all<{ data: ArrayBuffer }>(sql, session, minute).map((row) => checkedMinute(row.data));
}

export function saveSummaries(db: Database, session: string, summaries: FrameSummary[], generation: Generation): void {
  const { number, storedAt } = generation;
  const minutes = byMinute(summaries);
  for (const [minute, more] of minutes) {
    const earlier = minutes.has(minute + 1) ? loadMinute(db, session, minute) : [];
    if (earlier.length > 0) db.run("DELETE FROM summaries WHERE session = ? AND minute = ?", session, minute);
    const json = Buffer.from(JSON.stringify(merged(earlier, more)));
    const data = compress(json, json.length > PLAIN_UP_TO_BYTES);
    db.run("INSERT INTO summaries VALUES (?, ?, ?, ?, ?)", session, minute, number, storedAt, data);
  }
}

export function dropSummaries(db: Database, rowid: number): void {
  const sql = "SELECT session, minute FROM summaries WHERE rowid = ?";
  const { session, minute = 0 } = db.get<{ session: string; minute: number }>(sql, rowid) ?? {};
  noteChange(db, { what: "summaries", session, fromT: minute * MINUTE_MS, toT: (minute + 1) * MINUTE_MS - 1 });
  db.run("DELETE FROM summaries WHERE rowid = ?", rowid);
}

/** Most minutes are yielded still compressed, for the reader to unpack. `savedGeneration` may rise during the read. */
export async function* readSummaries(
  db: Database,
  generations: Generation[],
  savedGeneration: () => number,
  session: string,
  { from = 0, to = Infinity }: Range,
): AsyncGenerator<SummaryPage, SummaryPage | undefined> {
  const [first, last] = [Math.floor(from / MINUTE_MS), Math.floor(to / MINUTE_MS)];
  const recent = generations.map(({ number, sessions }) => {
    const records = (sessions.get(session) ?? []).filter(({ counts, toT }) => counts && toT >= from - 1000);
    return { number, minutes: byMinute(records.flatMap((record) => record.facts.summaries ?? [])) };
  });
  const stored = db.all<{ minute: number }>(
    "SELECT minute FROM summaries WHERE session = ? AND minute BETWEEN ? AND ?",
    ...[session, first, last],
  );
  const minutes = new Set([...stored.map((row) => row.minute), ...recent.flatMap((part) => [...part.minutes.keys()])]);
  const pace = new Pace();
  let page: SummaryPage = [];
  for (const minute of [...minutes].filter((one) => one >= first && one <= last).sort((a, b) => a - b)) {
    const rows = loadMinute(db, session, minute);
    const unsaved = recent.filter((part) => part.minutes.has(minute) && part.number > savedGeneration());
    const more = unsaved.flatMap((part) => part.minutes.get(minute) ?? []);
    const asStored = rows.length === 1 && more.length === 0 && minute > first && minute < last ? rows[0] : undefined;
    page.push(asStored ?? JSON.stringify(merged(rows, more).filter(({ t }) => t >= from && t < to)));
    if (page.length === PAGE_MINUTES) {
      yield page;
      page = [];
    }
    await pace.rest();
  }
  return page.length > 0 ? page : undefined;
}
