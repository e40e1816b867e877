import { type FrameSummary, mergeSummaries } from "../../../../shared/analysis/summary.ts";
import { groupBy } from "../../../../shared/protocol/group-by.ts";
import type { Range } from "../../../../shared/protocol/message.ts";
import { type SummaryPage, summariesIn } from "../../summary-page.ts";
import { noteChange } from "../changes/change-log.ts";
import { readStored } from "../damage/checks.ts";
import { Pace } from "../pace.ts";
import { checkStored, compress, effortFor } from "../recording/compression.ts";
import type { Generation } from "../recording/generation.ts";
import type { Database } from "../sqlite/database.ts";

// A row holds one minute of a session's per-second summaries, as a JSON array in order of time. The current minute has
// a row for each generation instead: a large fleet has twenty in a minute, and each would rewrite all before it.
const MINUTE_MS = 60_000;
const PAGE_MINUTES = 20;
/** A few seconds' row will soon be joined to the others, and is not worth compressing. */
const PLAIN_UP_TO_BYTES = 4096;

const byMinute = (summaries: FrameSummary[]): Map<number, FrameSummary[]> =>
  groupBy(summaries, ({ t }) => Math.floor(t / MINUTE_MS));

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

/** The rows of each minute from `first` to `last`. */
function loadMinutes(db: Database, session: string, first: number, last = first): Map<number, ArrayBuffer[]> {
  const sql =
    "SELECT minute, data FROM summaries WHERE session = ? AND minute BETWEEN ? AND ? ORDER BY minute, generation";
  const rows = groupBy(db.all<{ minute: number; data: ArrayBuffer }>(sql, session, first, last), (row) => row.minute);
  return new Map([...rows].map(([minute, own]) => [minute, own.map((row) => checkedMinute(row.data))]));
}

export function saveSummaries(db: Database, session: string, summaries: FrameSummary[], generation: Generation): void {
  const { number, storedAt } = generation;
  const minutes = byMinute(summaries);
  for (const [minute, more] of minutes) {
    const earlier = (minutes.has(minute + 1) && loadMinutes(db, session, minute).get(minute)) || [];
    if (earlier.length > 0) db.run("DELETE FROM summaries WHERE session = ? AND minute = ?", session, minute);
    const json = Buffer.from(JSON.stringify(merged(earlier, more)));
    const data = compress(json, json.length > PLAIN_UP_TO_BYTES ? effortFor(generation, json.length) : "none");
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
  const inOrder = [...minutes].filter((one) => one >= first && one <= last).sort((a, b) => a - b);
  const pace = new Pace();
  for (let at = 0; ; at += PAGE_MINUTES) {
    const some = inOrder.slice(at, at + PAGE_MINUTES);
    if (some.length === 0) return undefined;
    // Both as of one moment, or a generation that is saved meanwhile would be in neither.
    const [saved, generation] = [loadMinutes(db, session, some[0] ?? 0, some.at(-1) ?? 0), savedGeneration()];
    const unsaved = recent.filter((part) => part.number > generation);
    const page: SummaryPage = [];
    for (const minute of some) {
      const rows = saved.get(minute) ?? [];
      const more = unsaved.flatMap((part) => part.minutes.get(minute) ?? []);
      const asStored = rows.length === 1 && more.length === 0 && minute > first && minute < last ? rows[0] : undefined;
      page.push(asStored ?? JSON.stringify(merged(rows, more).filter(({ t }) => t >= from && t < to)));
      await pace.rest();
    }
    if (at + PAGE_MINUTES >= inOrder.length) return page;
    yield page;
  }
}
