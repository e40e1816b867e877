import { kindNamed } from "../../../../shared/protocol/registry.ts";
import { spanOf } from "../catalogue/reports.ts";
import type { Parts } from "../parts.ts";
import type { ChunkEntry } from "../removal.ts";

const MINUTE_MS = 60_000;

const keptSpans = (catalogue: Parts["catalogue"], session: string) => catalogue.reports(session).map(spanOf);

/** Whether a chunk holds anything of the minute before a report, or a keyframe or value that the minute begins with. */
export function isNeededByReport(
  { db, catalogue }: Parts,
  { id, session, kind: name, fromT, toT }: ChunkEntry,
): boolean {
  const kind = kindNamed(name);
  // An asset is stored apart from the messages that brought it, and stays with those that mention it.
  if (session === null || !kind || kind.flow === "files") return false;
  // Only the first report after the chunk matters: what is outdated by its minute is also outdated for later ones.
  const span = keptSpans(catalogue, session).find((one) => one.toT >= fromT);
  if (!span) return false;
  if (toT >= span.fromT - (kind.lastsMs ?? 0)) return true;
  if (kind.flow === "events") return false;
  const replacing = `SELECT 1 FROM chunks WHERE session = ?1 AND kind = ?2 AND fromT BETWEEN ?3 AND ?5
    AND baseT <= ?5 AND (baseT > ?4 OR (baseT = ?4 AND id > ?6)) LIMIT 1`;
  return !db.get(replacing, session, name, fromT, toT, span.fromT, id);
}

/** A minute of frame summaries stays for as long as the report that it belongs to has any messages. */
export function isMinuteNeeded({ db, catalogue }: Parts, session: string, minute: number): boolean {
  const overlaps = keptSpans(catalogue, session).some(
    ({ fromT, toT }) => fromT < (minute + 1) * MINUTE_MS && toT >= minute * MINUTE_MS,
  );
  return overlaps && db.get("SELECT 1 FROM chunks WHERE session = ? AND kind = 'event' LIMIT 1", session) !== undefined;
}
