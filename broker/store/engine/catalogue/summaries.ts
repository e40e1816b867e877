import { type FrameSummary, mergeSummaries } from "../../../../shared/analysis/summary.ts";
import type { Range } from "../../../../shared/protocol/message.ts";
import { Pace } from "../pace.ts";
import { compress, decompress } from "../recording/compression.ts";
import type { Generation } from "../recording/generation.ts";
import type { Database } from "../sqlite/database.ts";

// A row holds one minute of a session's per-second summaries, as a JSON array in order of time.
const MINUTE_MS = 60_000;
const PAGE_MINUTES = 20;

function byMinute(summaries: FrameSummary[]): Map<number, FrameSummary[]> {
  const minutes = new Map<number, FrameSummary[]>();
  for (const summary of summaries) {
    const minute = Math.floor(summary.t / MINUTE_MS);
    if (!minutes.get(minute)?.push(summary)) minutes.set(minute, [summary]);
  }
  return minutes;
}

function merged(json: string, more: FrameSummary[] = []): FrameSummary[] {
  const seconds = new Map<number, FrameSummary>();
  for (const summary of [...(JSON.parse(json) as FrameSummary[]), ...more]) {
    const known = seconds.get(summary.t);
    seconds.set(summary.t, known ? mergeSummaries(known, summary) : summary);
  }
  return [...seconds.values()].sort((a, b) => a.t - b.t);
}

function loadMinute(db: Database, session: string, minute: number): string {
  const sql = "SELECT data FROM summaries WHERE session = ? AND minute = ?";
  const row = db.get<{ data: ArrayBuffer }>(sql, session, minute);
  return row ? decompress(row.data).toString() : "[]";
}

export function saveSummaries(db: Database, session: string, summaries: FrameSummary[], storedAt: number): void {
  for (const [minute, more] of byMinute(summaries)) {
    const json = JSON.stringify(merged(loadMinute(db, session, minute), more));
    db.run("REPLACE INTO summaries VALUES (?, ?, ?, ?)", session, minute, storedAt, compress(Buffer.from(json)));
  }
}

/** Gives JSON arrays, most of whose text is just as it is stored. `savedGeneration` may rise while it reads. */
export async function* readSummaries(
  db: Database,
  generations: Generation[],
  savedGeneration: () => number,
  session: string,
  { from = 0, to = Infinity }: Range,
): AsyncGenerator<string, string | undefined> {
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
  let page: string[] = [];
  for (const minute of [...minutes].filter((one) => one >= first && one <= last).sort((a, b) => a - b)) {
    const json = loadMinute(db, session, minute);
    const unsaved = recent.filter((part) => part.minutes.has(minute) && part.number > savedGeneration());
    const more = unsaved.flatMap((part) => part.minutes.get(minute) ?? []);
    const asStored = more.length === 0 && minute > first && minute < last;
    const inRange = asStored ? json : JSON.stringify(merged(json, more).filter(({ t }) => t >= from && t < to));
    if (inRange !== "[]") page.push(inRange.slice(1, -1));
    if (page.length === PAGE_MINUTES) {
      yield `[${page.join()}]`;
      page = [];
    }
    await pace.rest();
  }
  return page.length > 0 ? `[${page.join()}]` : undefined;
}
